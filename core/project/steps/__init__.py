"""Plain shell steps: how they are read, made fit for the gate, and joined into a line."""
