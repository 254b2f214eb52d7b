"""Fits of several persons or groups."""
