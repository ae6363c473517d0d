"""What a plan must meet, and what is settled when it is accepted."""
