"""Repeated measurements as users bring them: bytes → data frame → `Series`."""

from ctdash.readers.data.choices import AmbiguousDatesError, DataChoices

__all__ = ["AmbiguousDatesError", "DataChoices"]
