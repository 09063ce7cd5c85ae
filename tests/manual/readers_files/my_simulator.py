"""Stands for the reader's simulator."""

from contextlib import nullcontext
from types import SimpleNamespace

from my_compiler import load


def start_my_simulator():
    return nullcontext(SimpleNamespace(run=lambda graph, inputs: load(graph, ".tosa")[0](inputs)))
