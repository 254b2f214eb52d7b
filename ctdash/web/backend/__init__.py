"""The cache, and long work."""
