"""Causal networks from wide data, their properties and their weak points (CS-CN)."""
