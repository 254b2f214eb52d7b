"""One package per page, one file per panel. A page has `ACTIONS`, `panels(tab)` and `layout(tab, panels)`."""
