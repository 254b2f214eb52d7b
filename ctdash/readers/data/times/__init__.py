"""Each row's time."""
