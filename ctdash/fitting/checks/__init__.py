"""Whether a fit suits its data, and how much those data say."""
