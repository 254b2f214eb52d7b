"""The mathematics that only the lessons use."""
