"""Kept in the source, since `run.py` runs ctdash without installing it."""

VERSION = "0.3.0"
