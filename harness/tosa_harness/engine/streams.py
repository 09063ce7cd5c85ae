"""Keeping standard output and error usable in a process whose backend may close them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO


class _Unclosable:
    """Stands in for `sys.stdout` or `sys.stderr`, and only flushes when it is asked to close."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._stream, name)
        # Closing a text stream's binary `buffer` would close the stream too.
        return _Unclosable(found) if name == "buffer" else found

    def close(self) -> None:
        self._stream.flush()

    def __enter__(self) -> "_Unclosable":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


class StandardStreams:
    """Spare copies of the descriptors 1 and 2, from which those can be opened again."""

    def __init__(self) -> None:
        self._spares = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}

    def repair(self) -> None:
        """Reopen each descriptor that has been closed, and flush what Python holds for it."""
        for descriptor, spare in self._spares.items():
            try:
                os.get_inheritable(descriptor)  # the cheapest call that needs it to be open
            except OSError:
                os.dup2(spare, descriptor)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):  # the backend may have put anything there
                stream.flush()

    def close(self) -> None:
        for spare in self._spares.values():
            os.close(spare)


@contextmanager
def protected_streams() -> Iterator[StandardStreams]:
    """Within this context, closing the standard streams does no lasting harm."""
    originals, streams = (sys.stdout, sys.stderr), StandardStreams()
    sys.stdout, sys.stderr = map(_Unclosable, originals)
    try:
        yield streams
    finally:
        sys.stdout, sys.stderr = originals
        streams.repair()
        streams.close()
