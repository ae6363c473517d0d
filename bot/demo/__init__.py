"""`gitbeat demo`, with the stand-ins for GitHub and the models that it talks to."""
