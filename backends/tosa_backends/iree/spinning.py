"""How to schedule a worker whose Vulkan device keeps threads spinning.

IREE's runtime has a thread for each of its two queues, which waits for either of two semaphores.
Lavapipe implements such a wait as a busy loop. Each job of the device needs one of those threads
to be on a core, and the thread that waits for the job to wake up at once. Then a job takes a
fraction of a millisecond. Otherwise it takes a time slice or two, during which the threads spin.

Lowering the priority of the spinning threads would not help: on a busy machine, every job would
then wait far longer for them.
"""

import os
import sys
from contextlib import suppress

COMPILER_NICENESS = 7 if sys.platform == "linux" else 0
"""Makes a batch's compile give way to the spinning threads of another worker.

That worker then finishes its runs and closes its device much sooner, which frees the cores.
"""


def wake_at_once() -> None:
    """Let this thread, and those that it starts, interrupt a spinning one when they wake up.

    The harness runs its workers as batch work, whose threads wait for a time slice to end.
    """
    if sys.platform == "linux":
        with suppress(OSError):  # a sandbox may forbid it
            if os.sched_getscheduler(0) == os.SCHED_BATCH:
                os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
