"""Gates a change in a clone, for the terminal and the Action alike. The clone is only read."""
