"""Serving HTTP, and what guards it."""
