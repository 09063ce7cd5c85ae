"""Running a command as a reader would, and comparing its output with what the page shows."""

import os
import re
import subprocess

from platformdirs import user_cache_dir

from tests.command import ACTIVATED

_A_FAILURE = re.compile(r"failures?:|MISMATCH|ERROR|elements differ|not shown|only in the file")
_GIVES_A_VERDICT = re.compile(r"tosa-harness (run|judge|conformance)\b|compare_spec")


def pattern_of(shown):
    """Match the lines as they are shown. Runs of spaces and of `=` may have any length."""
    parts = (re.escape(part.strip()) for part in shown.split("..."))
    return re.sub(r"(\\\s)+", r"\\s+", re.sub("={3,}", "=+", ".*?".join(parts)))


def _environment_in(folder):
    """The folder's parent is the home folder, but the caches stay where they are."""
    return os.environ | {
        "PATH": f"{ACTIVATED['PATH']}{os.pathsep}{folder / 'bin'}",
        "PYTHONPATH": str(folder / "harness"),  # a guide's folder has none
        "PYTHONDONTWRITEBYTECODE": "",  # or each command would compile the harness anew
        "HOME": str(folder.parent),
        "XDG_CACHE_HOME": user_cache_dir(),
        "GITHUB_STEP_SUMMARY": os.devnull,
    }


def follow(line, folder, shown="", subfolder="."):
    done = subprocess.run(
        ["bash", "-c", line],
        cwd=folder / subfolder,
        env=_environment_in(folder),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    complaint = f"$ {line}\n{done.stdout[-6000:]}"
    is_red = _A_FAILURE.search(shown) and _GIVES_A_VERDICT.search(line)
    assert done.returncode == int(bool(is_red)), complaint
    assert "Traceback (most recent call last)" not in done.stdout, complaint
    assert re.search(pattern_of(shown), done.stdout, re.DOTALL), complaint
