"""From repeated measurements to a model, by exact maximum likelihood."""
