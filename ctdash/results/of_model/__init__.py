"""What a model implies, one result to a file. `results/catalogue.py` lists them."""
