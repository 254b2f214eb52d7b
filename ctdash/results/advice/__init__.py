"""What to work on, what a scenario does, and which way an effect runs."""
