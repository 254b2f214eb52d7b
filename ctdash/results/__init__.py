"""Each result, described once: its numbers, labels, units, tables, sentences and figures."""
