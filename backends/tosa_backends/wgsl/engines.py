"""The implementations of WebGPU, called *engines*, on which `device` can open a device.

`wgpu` is Firefox's, and compiles WGSL with naga. `dawn` is Chrome's, and compiles it with Tint. The
Python packages of both have one API, so this module holds the little in which they differ.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tosa_backends.driver import describe, is_driver_named, lavapipe_for_now, prepare_driver, quiet
from tosa_backends.processes import run_program
from tosa_harness import Unavailable

DEFAULT_ENGINE = "wgpu"

_DAWN_PROBE = """
import sys, wgpudawn
adapters = wgpudawn.gpu.enumerate_adapters_sync()
sys.exit(all(each.info["backend_type"] != "Vulkan" for each in adapters))
"""
"""A program that fails if Dawn takes none of the machine's Vulkan drivers."""


@dataclass(frozen=True)
class Engine:
    """One implementation of WebGPU, loaded into this process."""

    api: Any
    """The package, which has `gpu` and `GPUError`."""
    extras: Any
    """The package's module of functions that are no part of WebGPU."""
    name_device: Callable[[Any], str]
    """Names a device for results, given its adapter's `info`."""

    def adapters(self) -> list[Any]:
        """Return the adapters on Vulkan, Metal and D3D12.

        That leaves out OpenGL, whose integer arithmetic is wrong under wgpu, and Dawn's null
        adapter, which computes nothing.
        """
        with suppress(RuntimeError):  # The user's own code may have started the engine already.
            self.extras.set_instance_extras(backends=["Vulkan", "Metal", "DX12"], flags=[])
        found = self.api.gpu.enumerate_adapters_sync()
        return [each for each in found if each.info["backend_type"] in ("Vulkan", "Metal", "D3D12")]


def load_engine(name: str) -> Engine:
    """Import an engine by the name that the backend's option `engine` gives it."""
    if name not in _LOADERS:
        raise Unavailable(f"engine={name} is none of {', '.join(_LOADERS)}")
    prepare_driver()  # before the engine's library loads, and looks for the Vulkan loader
    return _LOADERS[name]()


def _load_wgpu() -> Engine:
    import wgpu
    from wgpu.backends.wgpu_native import extras

    return Engine(wgpu, extras, lambda info: describe(info["device"], info["description"]))


def _load_dawn() -> Engine:
    try:
        import wgpudawn
        from wgpudawn.backends.dawn import extras
    except ModuleNotFoundError:
        raise Unavailable("Dawn is not installed: pip install 'tosa-harness[dawn]'") from None

    def name_device(info: Any) -> str:
        driver = info["description"].split(": ", 1)[-1]  # as in "llvmpipe: Mesa 26.2.3"
        return f"{describe(info['device'], driver)}, Dawn (wgpudawn {wgpudawn.__version__})"

    engine = Engine(wgpudawn, extras, name_device)
    # Dawn asks more of a driver than wgpu does, and refuses Debian 12's lavapipe. It also looks for
    # drivers only once in a process, so another process must find out whether it will have one.
    may_replace_driver = sys.platform == "linux" and not is_driver_named()
    if may_replace_driver and run_program([sys.executable, "-Pc", _DAWN_PROBE]).exit_code:
        with lavapipe_for_now("Dawn takes none of this machine's Vulkan drivers"), quiet():
            engine.adapters()
    return engine


_LOADERS = {"wgpu": _load_wgpu, "dawn": _load_dawn}
