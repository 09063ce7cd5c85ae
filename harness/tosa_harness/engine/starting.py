"""Starting a target's backend in this process, for `runner.py`.

A target is a backend with its options and its project's folder, which a `Setup` holds. Importing or
constructing a backend may change the floating-point mode, so both happen inside its `FloatMode`.
"""

from contextlib import chdir
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from tosa_harness import user_modules
from tosa_harness.backend import Backend, Unavailable, load_backend
from tosa_harness.case import BadInput
from tosa_harness.engine.float_mode import FloatMode
from tosa_harness.engine.outcome import exception_text
from tosa_harness.engine.settings import Setup

_MODE_AFTER_IMPORT: dict[str, FloatMode] = {}
"""By the name of a user's module. Python imports it once, yet each target that uses it should
start in the floating-point mode that the import set."""


@dataclass(frozen=True)
class StartedBackend:
    """A backend, with the context inside which every call into it must be made."""

    backend: Backend
    float_mode: FloatMode

    @property
    def device(self) -> str:
        """Read anew each time, since a backend may learn its device only when it first runs."""
        with self.float_mode:
            return str(self.backend.device)


def start_backend(setup: Setup) -> StartedBackend:
    """Import and construct a target's backend, or raise `Unavailable` with the cause."""
    try:
        # Look for a user's module beside BUILD.yaml and in the working folder first.
        user_modules.prefer(setup.backend, [setup.folder, Path.cwd()])
        with chdir(setup.folder):
            # A `FloatMode` remembers the mode that was set within it, here by import and start-up.
            float_mode = FloatMode(like=_import_users_module(setup.backend))
            with float_mode:
                backend = load_backend(setup.backend, **setup.options)
        return StartedBackend(backend, float_mode)
    except (Exception, SystemExit) as error:
        cause = error if isinstance(error, Unavailable | BadInput) else exception_text(error)
        raise Unavailable(f"the backend {setup.backend} cannot start: {cause}") from None


def _import_users_module(backend: str) -> FloatMode | None:
    """For `package.module:Class`, import the module and return the mode that this left."""
    module, colon, _ = backend.partition(":")
    if not colon:
        return None
    float_mode = _MODE_AFTER_IMPORT.setdefault(module, FloatMode())
    with float_mode:
        import_module(module)
    return float_mode
