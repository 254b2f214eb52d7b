"""What a planned study would find."""
