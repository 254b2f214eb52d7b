"""Results as Plotly figures and Cytoscape networks, in plain dicts: `go.Figure` is far slower to build."""
