"""Makes sure that a Vulkan driver can be found, for wgpu, IREE and our own Vulkan executor.

The machine's own driver is used if it has one. On Linux with none, lavapipe, Mesa's software
driver, is installed into the user's cache.
"""

import ctypes
import functools
import os
import re
import struct
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from tosa_backends.processes import silenced
from tosa_backends.toolchain import Bundle, install
from tosa_harness import Unavailable

REMEDY = "sudo apt install libvulkan1 mesa-vulkan-drivers"
ADVICE = {
    "linux": f"On Debian: {REMEDY}",
    "darwin": "Vulkan on macOS takes MoltenVK and a loader, which come with LunarG's Vulkan SDK",
}.get(sys.platform, "Install the driver from your GPU's maker")
"""Advice for the user, with which the executors end their message when they find no device."""

_LAVAPIPE = Bundle("lavapipe", ("mesa-lavapipe", "libvulkan-loader"), REMEDY)
_LOADER = "libvulkan.so.1"
_DRIVER_VARIABLES = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES")
"""The variables that tell the loader which driver to use.

Before 1.3.207 it read only the second.
"""
_INSTANCE_CREATE_INFO = struct.pack("=I60x", 1)
"""The bytes of a `VkInstanceCreateInfo` with nothing set but its structure type."""
_installed_libraries: set[Path] = set()


@functools.cache
def prepare_driver() -> None:
    """Make sure that the Vulkan loader in this process finds a device.

    Other systems come with Metal or D3D12, so only Linux needs anything done.
    """
    if sys.platform != "linux" or _has_device():
        return
    use_lavapipe("no Vulkan driver was found")
    # `use_lavapipe` leaves in place a driver that the user named, and otherwise names its own. So
    # one of the variables is set by now, and its driver is the one that failed.
    if not _has_device():
        name = next(name for name in _DRIVER_VARIABLES if os.environ.get(name))
        raise Unavailable(
            f"the Vulkan driver in {name}={os.environ[name]} does not start "
            f"(VK_LOADER_DEBUG=error says why). Name another, or unset it and run: {REMEDY}"
        )


def use_lavapipe(why: str) -> None:
    """Point this process and its children at conda-forge's lavapipe. It is installed on first use.

    `why` is the reason that the user is given for the install.
    """
    prefix = install(_LAVAPIPE, why)
    # Load the bundle's Vulkan loader by its path. A library that later asks for the loader by its
    # file name alone, as wgpu does, then gets this copy.
    ctypes.CDLL(str(prefix / "lib" / _LOADER))
    _installed_libraries.add(prefix / "lib")
    # A driver that the user named is never replaced, or the wrong one would be tested.
    if not is_driver_named():
        manifests = os.pathsep.join(map(str, prefix.glob("share/vulkan/icd.d/*.json")))
        os.environ.update(dict.fromkeys(_DRIVER_VARIABLES, manifests))


def is_driver_named() -> bool:
    """Say whether the environment tells the Vulkan loader which driver to use."""
    return any(os.environ.get(name) for name in _DRIVER_VARIABLES)


@contextmanager
def lavapipe_for_now(why: str) -> Iterator[None]:
    """Put a Vulkan instance that the block creates on lavapipe. No driver may be named yet.

    Other backends in this process go on with the machine's own driver.
    """
    use_lavapipe(why)
    try:
        yield
    finally:
        for name in _DRIVER_VARIABLES:
            del os.environ[name]


def library_folders() -> list[Path]:
    """Return the folders that a child process must search to find this process's Vulkan loader."""
    return list(_installed_libraries)


def _has_device() -> bool:
    try:
        loader = ctypes.CDLL(_LOADER)
    except OSError:
        return False
    instance, count = ctypes.c_void_p(), ctypes.c_uint32()
    with quiet():
        if loader.vkCreateInstance(_INSTANCE_CREATE_INFO, None, ctypes.byref(instance)) != 0:
            return False
        loader.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), None)
        loader.vkDestroyInstance(instance, None)
    return count.value > 0


def quiet() -> AbstractContextManager[None]:
    """Drop what drivers print as they start, unless the user is debugging the loader."""
    return nullcontext() if os.environ.get("VK_LOADER_DEBUG") else silenced()


def describe(device: str, driver: str) -> str:
    """Name a device and its driver, without the details of their builds."""
    names = (re.sub(r"\s*\(LLVM.*\)", "", name).strip() for name in (device, driver))
    return ", ".join(filter(None, names))
