"""The figures that only the lessons use."""
