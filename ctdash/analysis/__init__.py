"""What a model implies. Array functions take (..., p, p) stacks, indexed [outcome, predictor]."""
