"""From a data file to a data frame."""
