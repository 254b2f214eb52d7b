"""Results as plain sentences, shared by the page, the CLI and the report."""
