"""Charts and networks as static SVG."""
