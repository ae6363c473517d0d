"""What gitbeat takes from the machine that it runs on, and which of its folders the sandbox mounts."""
