"""What fits show: one, several, a group, a refit, pooled studies, and the stretches of a long diary."""
