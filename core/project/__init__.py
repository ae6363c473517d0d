"""What each file of a project is, and which commands the project runs."""
