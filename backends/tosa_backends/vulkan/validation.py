"""Runs Vulkan under Khronos' validation layer, and turns what the layer reports into exceptions.

A driver need not notice a call or a shader that breaks Vulkan's rules, and lavapipe forgives much
that a GPU does not. The layer checks each call on its way to the driver. `vk` is the `vulkan`
package throughout.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tosa_harness import Unavailable

LAYER = "VK_LAYER_KHRONOS_validation"
LAYER_EXTENSIONS = ("VK_EXT_debug_utils", "VK_EXT_validation_features")
"""The extensions of the instance that the layer is controlled through."""

_CONTROL_REPEATS = 11
"""By default, the layer falls silent about a rule once it has reported that rule ten times."""

_reports: list[str] = []
"""The layer's reports that are yet to be raised. `vk` keeps one callback for the process."""


class ValidationError(Exception):
    """The validation layer reported a call or a shader that breaks one of Vulkan's rules."""


def instance_settings(vk: Any) -> Any:
    """Return the `pNext` of an instance that is to have the layer, with its checks of barriers."""
    if LAYER not in [each.layerName for each in vk.vkEnumerateInstanceLayerProperties()]:
        raise Unavailable(
            "`validate` needs Vulkan's validation layer, which comes with LunarG's Vulkan SDK. "
            "On Debian: sudo apt install vulkan-validationlayers"
        )
    os.environ["VK_LAYER_DUPLICATE_MESSAGE_LIMIT"] = "0"
    barriers = vk.VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
    return vk.VkValidationFeaturesEXT(pEnabledValidationFeatures=[barriers])


def listen(vk: Any, instance: Any) -> None:
    """Collect the layer's errors from now on."""

    def collect(_severity: int, _kind: int, report: Any, _user_data: Any) -> int:
        rule, text = (
            vk.ffi.string(each).decode(errors="replace") if each else ""
            for each in (report.pMessageIdName, report.pMessage)
        )
        _reports.append(text if rule in text else f"{rule}: {text}")
        return vk.VK_TRUE  # keeps the faulty call from the driver, which it might crash

    request = vk.VkDebugUtilsMessengerCreateInfoEXT(
        messageSeverity=vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        messageType=vk.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        pfnUserCallback=collect,
    )
    vk.vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT")(instance, request, None)


@contextmanager
def raising_reports() -> Iterator[None]:
    """Raise what the layer reports within the block, in place of any error that follows from it."""
    try:
        yield
    finally:
        if _reports:
            first = _reports[0]
            _reports.clear()
            raise ValidationError(first) from None


def check_layer_is_on(vk: Any, faulty_call: Callable[[], object]) -> None:
    """Raise `Unavailable` unless the layer reports a call that breaks a rule, every time.

    Variables and files of settings can switch its checks off, and then every case would pass.
    """
    for _ in range(_CONTROL_REPEATS):
        with suppress(vk.VkError, KeyError):  # `vk` has no exception for the layer's error code
            faulty_call()
    count = len(_reports)
    _reports.clear()
    if count < _CONTROL_REPEATS:
        raise Unavailable(
            f"the validation layer reported {count} of {_CONTROL_REPEATS} faulty calls: "
            "its settings, such as VK_LAYER_DISABLES or vk_layer_settings.txt, silence it"
        )
