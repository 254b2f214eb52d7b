"""Which variable to work on: benefits, pairs and rankings."""
