"""The checks that need a plan, and what becomes of the gate's findings: declared, ruled or waived."""
