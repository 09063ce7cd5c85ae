"""Finds the programs and the Vulkan layers in the SDK's Python packages.

The packages' own commands are Python wrappers, which take longer to start than the programs take to
run. So the programs are called directly.
"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from tosa_backends.driver import library_folders
from tosa_harness import Unavailable

_LAYERS = ("Graph", "Tensor")
"""The graph layer makes shaders that use tensors, so it must come before the tensor layer."""
_LIBRARY_PATH = "DYLD_LIBRARY_PATH" if sys.platform == "darwin" else "LD_LIBRARY_PATH"


def program(package: str, name: str) -> Path:
    return _folder_of(package) / "binaries" / "bin" / name


def runner_environment() -> dict[str, str]:
    """Return the environment in which a program finds the emulation layers and the driver."""
    layers = _folder_of("emulation_layer") / "deploy"
    # Debian 12's loader orders layers as it finds their manifests, so each is named, in order.
    manifests = [layers / f"share/vulkan/explicit_layer.d/VkLayer_{each}.json" for each in _LAYERS]
    names = [f"VK_LAYER_ML_{each}_Emulation" for each in _LAYERS]
    lists: dict[str, list[str | Path]] = {
        # The user's folders come first, so that their own build of a layer is the one under test.
        _LIBRARY_PATH: [*_items_of(_LIBRARY_PATH), *layers.glob("lib*"), *library_folders()],
        "VK_LAYER_PATH": [*manifests, *_items_of("VK_LAYER_PATH")],
        "VK_INSTANCE_LAYERS": [*names, *_items_of("VK_INSTANCE_LAYERS")],
    }
    return os.environ | {
        name: os.pathsep.join(dict.fromkeys(map(str, items))) for name, items in lists.items()
    }


def _items_of(variable: str) -> list[str]:
    return list(filter(None, os.environ.get(variable, "").split(os.pathsep)))


def _folder_of(package: str) -> Path:
    found = find_spec(package)
    if found is None or found.origin is None:
        raise Unavailable(f"Arm's {package} is not installed: pip install 'tosa-harness[vgf]'")
    return Path(found.origin).parent
