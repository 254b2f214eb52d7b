"""Lists about variables: the Variable Table, and edge lists without weights."""
