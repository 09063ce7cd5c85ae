"""When a run started, and on which commit of the user's project.

`execution.py` writes both into every result, so that a report can say which two runs it compares.
"""

import subprocess
from datetime import UTC, datetime
from functools import cache

STARTED = datetime.now(UTC).isoformat(timespec="seconds")
"""When this process loaded the engine. A command makes one run, so this is the run's start."""
_GIT_SECONDS = 10


@cache
def project_commit() -> str:
    """Return the commit that is checked out in the working folder, or "" if git cannot tell."""
    command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        answer = subprocess.run(
            command, capture_output=True, text=True, timeout=_GIT_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return answer.stdout.strip()
