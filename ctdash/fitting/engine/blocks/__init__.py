"""The kinds of parameter. Each owns its prior, its start, its gradient and its scaling."""
