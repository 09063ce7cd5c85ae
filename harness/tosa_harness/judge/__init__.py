"""Judging: a graph, its inputs and a backend's outputs, to a verdict."""
