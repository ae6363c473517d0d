"""What the source and the two plain runs show without an experiment, and how evidence becomes a finding."""
