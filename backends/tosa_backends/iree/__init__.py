"""IREE under test: its compiler, with its own runtime or with our executors."""

from tosa_backends.iree.backend import IreeBackend

__all__ = ["IreeBackend"]
