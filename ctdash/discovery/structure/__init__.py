"""A network's properties, modules and weak points."""
