"""The file formats of graphs and tests. Each is imported only when it is needed."""
