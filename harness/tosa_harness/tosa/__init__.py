"""TOSA 1.0.2: element types, graphs, operators, and what counts as a right result."""
