"""Where the suites and sweeps that come with the package are, wherever it is installed.

A *suite* is a folder of test files (manifests). A *sweep* is a shared file of cases that many
manifests use. Users name them with the prefix `builtin:`, as in `suite: builtin:tosa_ops` in
BUILD.yaml, or `use: builtin:binary` in a manifest.
"""

from functools import cache
from pathlib import Path

BUILTIN = "builtin:"

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the suites inside the package, and a checkout has them at its top.
_SUITES = (_PACKAGE if (_PACKAGE / "suites").is_dir() else _PACKAGE.parents[1]) / "suites"
SHARED_FOLDER = _SUITES / "shared"
_SWEEP_SUFFIX = ".yaml.j2"


@cache
def builtin_suites() -> dict[str, Path]:
    """Return the folder of each shipped suite, by name."""
    folders = (path for path in sorted(_SUITES.iterdir()) if path.is_dir())
    return {path.name: path for path in folders if path != SHARED_FOLDER}


@cache
def builtin_sweeps() -> dict[str, Path]:
    """Return the file of each shipped sweep, by name."""
    files = sorted(SHARED_FOLDER.glob(f"*{_SWEEP_SUFFIX}"))
    return {path.name.removesuffix(_SWEEP_SUFFIX): path for path in files}


def is_shipped_sweep(path: Path) -> bool:
    return path.resolve().parent == SHARED_FOLDER
