"""The numerics of a fit: parameter blocks, the likelihood, the search and the posterior."""
