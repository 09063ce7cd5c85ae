"""Expanding a run's manifests in its worker processes, which would otherwise wait for their cases.

Expanding a manifest takes about twenty times as long as unpickling its cases, and no case can run
until all are known. Nothing is decided here: a manifest that a worker fails to read is left to the
catalog, which reads it again and reports the fault.
"""

import threading
from collections import deque
from collections.abc import Collection, Sequence
from pathlib import Path

from tosa_harness.cases.files import MANIFESTS
from tosa_harness.engine.catalog import Catalog
from tosa_harness.engine.worker import Worker, WorkerLost

_LEAST_MANIFESTS = 24
"""Fewer are read sooner than another worker starts."""


def worth_reading_ahead(catalog: Catalog, tests: Collection[Path]) -> list[Path]:
    """Return the manifests among some tests, if many of them are yet to be expanded whole."""
    unread = [p for p in tests if p.suffix.lower() in MANIFESTS and p not in catalog.fully_read]
    is_worth_it = len(unread) >= _LEAST_MANIFESTS and not catalog.reads_only_marked
    return unread if is_worth_it else []


def read_ahead(catalog: Catalog, manifests: Sequence[Path], workers: Sequence[Worker]) -> None:
    """Have workers that have no settings yet read these manifests into the catalog."""
    unread = deque(manifests)

    def keep_busy(worker: Worker) -> None:
        try:
            while True:
                path = unread.popleft()
                if cases := worker.read(catalog.reader(path)):
                    catalog.fully_read[path] = cases
        except IndexError:
            return
        except WorkerLost:
            worker.kill()  # the pool will replace it

    threads = [threading.Thread(target=keep_busy, args=[one], daemon=True) for one in workers]
    for thread in threads:
        thread.start()
    try:
        for thread in threads:
            thread.join()
    except BaseException:  # Ctrl-C, after which the threads must not outlast their workers
        for worker, thread in zip(workers, threads, strict=True):
            worker.kill()
            thread.join()
        raise
