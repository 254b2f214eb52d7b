"""Tests of independence, the links that they leave, and their directions."""
