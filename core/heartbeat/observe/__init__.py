"""One file for each thing outside the thread that a wake looks at. Each returns only what is new."""
