"""The backend `transform`: any command that rewrites a TOSA graph to another TOSA graph.

Start with `backend`, which has the harness's own arithmetic run what the command writes. `tool`
runs the command, `passes` finds the passes that its arguments name, and `unchanged` tells whether
they did anything.
"""

from tosa_backends.transform.backend import TransformBackend

__all__ = ["TransformBackend"]
