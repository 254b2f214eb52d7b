"""The posterior under priors, from the curvature of the likelihood."""
