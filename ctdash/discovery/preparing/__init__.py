"""From wide data to the numbers that are tested."""
