"""From bytes to tables and arrays, whatever they mean."""
