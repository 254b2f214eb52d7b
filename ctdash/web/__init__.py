"""The dashboard. A tab sends its state and one action; the server answers with the panels that changed."""
