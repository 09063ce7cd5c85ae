"""Chooses a Vulkan physical device, and finds out its limits and the SPIR-V that it can take.

A driver need not refuse a module that uses a feature which it lacks, and may crash on one. So each
module is checked here first. `vk` is the `vulkan` package throughout.
"""

from typing import Any

from tosa_backends.driver import ADVICE, describe
from tosa_backends.limits import BindingLimits, Limits
from tosa_backends.spirv.binary import decode
from tosa_backends.spirv.capabilities import FLOAT_CONTROLS, IEEE_MODES
from tosa_backends.spirv.module import EntryPoint
from tosa_backends.vulkan.validation import LAYER, LAYER_EXTENSIONS, instance_settings, listen
from tosa_harness import Unavailable, Unsupported

_DEVICE_PREFERENCE = (2, 1, 3, 0, 4)
"""Values of VkPhysicalDeviceType: discrete, integrated, virtual, other, CPU."""

_SPIRV_VERSIONS = {2: (1, 5), 3: (1, 6)}
"""The newest version of SPIR-V that each minor version of Vulkan takes."""

_EXTENSIONS = {
    "VK_EXT_shader_atomic_float": "VkPhysicalDeviceShaderAtomicFloatFeaturesEXT",
    "VK_KHR_portability_subset": None,  # must be enabled wherever it is offered, as by MoltenVK
}
"""The extensions that are enabled where offered, each with the structure that lists its features.
"""

_FEATURES = {
    "Int64": "shaderInt64",
    "Int16": "shaderInt16",
    "Int8": "shaderInt8",
    "Float64": "shaderFloat64",
    "Float16": "shaderFloat16",
    "Int64Atomics": "shaderBufferInt64Atomics",
    "AtomicFloat32AddEXT": "shaderBufferFloat32AtomicAdd",
    "AtomicFloat64AddEXT": "shaderBufferFloat64AtomicAdd",
    "StorageBuffer16BitAccess": "storageBuffer16BitAccess",
    "StorageBuffer8BitAccess": "storageBuffer8BitAccess",
    "UniformAndStorageBuffer16BitAccess": "uniformAndStorageBuffer16BitAccess",
    "UniformAndStorageBuffer8BitAccess": "uniformAndStorageBuffer8BitAccess",
    "StoragePushConstant16": "storagePushConstant16",
    "StoragePushConstant8": "storagePushConstant8",
    "VariablePointers": "variablePointers",
    "VariablePointersStorageBuffer": "variablePointersStorageBuffer",
    "VulkanMemoryModel": "vulkanMemoryModel",
    "VulkanMemoryModelDeviceScope": "vulkanMemoryModelDeviceScope",
    **{
        f"DotProduct{inputs}": "shaderIntegerDotProduct"
        for inputs in ("", "InputAll", "Input4x8Bit", "Input4x8BitPacked")
    },
}
"""The feature that a device needs for each optional capability."""

_FEATURES_WITHOUT_CAPABILITY = (
    *("scalarBlockLayout", "uniformBufferStandardLayout", "shaderSubgroupExtendedTypes"),
    *("shaderSharedInt64Atomics", "shaderZeroInitializeWorkgroupMemory"),
    *(
        f"shader{memory}Float{width}Atomics"
        for memory in ("Buffer", "Shared")
        for width in (32, 64)
    ),
    *("shaderSharedFloat32AtomicAdd", "shaderSharedFloat64AtomicAdd"),
    "maintenance4",  # for the execution mode LocalSizeId
)
"""The features that a compute shader can need, though no capability of its own says so."""

_SUBGROUP_OPERATIONS = (
    *("", "Vote", "Arithmetic", "Ballot"),
    *("Shuffle", "ShuffleRelative", "Clustered", "Quad"),
)
"""The suffixes of the `GroupNonUniform` capabilities, in the order of VkSubgroupFeatureFlagBits."""


class PhysicalDevice:
    """The machine's best GPU that has Vulkan 1.2 or later.

    `features` and `extensions` are the arguments for `vkCreateDevice` that enable what a compute
    shader can need, and nothing else. Other features change how a shader runs: robustBufferAccess,
    for one, would hide an access out of bounds.
    """

    def __init__(self, vk: Any, validate: bool) -> None:
        self._vk = vk
        self.handle, minor = _choose(vk, _create_instance(vk, validate))
        self._newest_spirv = _SPIRV_VERSIONS[minor]
        offered = vk.vkEnumerateDeviceExtensionProperties(self.handle, None)
        self.extensions = sorted(_EXTENSIONS.keys() & {each.extensionName for each in offered})

        self._properties_1_2 = vk.VkPhysicalDeviceVulkan12Properties()
        properties_1_1 = vk.VkPhysicalDeviceVulkan11Properties(pNext=self._properties_1_2)
        query = vk.VkPhysicalDeviceProperties2(pNext=properties_1_1)
        vk.vkGetPhysicalDeviceProperties2(self.handle, vk.ffi.addressof(query))
        names = (query.properties.deviceName, self._properties_1_2.driverInfo)
        self.name = describe(*(vk.ffi.string(name).decode(errors="replace") for name in names))
        self.push_size: int = query.properties.limits.maxPushConstantsSize
        """The most bytes of push constants in a dispatch."""
        self.limits = _limits(query.properties.limits, properties_1_1.maxMemoryAllocationSize)
        self._capabilities = {"Shader", "Matrix", *FLOAT_CONTROLS, *self._find_features(minor)} | {
            f"GroupNonUniform{suffix}"
            for bit, suffix in enumerate(_SUBGROUP_OPERATIONS)
            if properties_1_1.subgroupSupportedOperations >> bit & 1
        }

    def _find_features(self, minor: int) -> set[str]:
        """Fill in `features`, and return the capabilities that they give."""
        vk = self._vk
        kinds = [f"VkPhysicalDeviceVulkan1{since}Features" for since in range(1, minor + 1)]
        kinds += filter(None, map(_EXTENSIONS.get, self.extensions))
        query, offered = _feature_chain(vk, kinds)
        vk.vkGetPhysicalDeviceFeatures2(self.handle, vk.ffi.addressof(query))
        self.features, requested = _feature_chain(vk, kinds)
        enabled = set()
        for name in (*_FEATURES.values(), *_FEATURES_WITHOUT_CAPABILITY):
            for offer, request in zip(offered, requested, strict=True):
                if getattr(offer, name, False):
                    setattr(request, name, True)
                    enabled.add(name)
        return {capability for capability, name in _FEATURES.items() if name in enabled}

    def ieee_modes(self) -> tuple[tuple[str, int], ...]:
        """Return the execution modes for IEEE 754 behaviour on offer, each with a bit width.

        Unless the device can set rounding for each width independently, the rounding mode is
        included only if all widths offer it.
        """
        widths = (16, 32, 64)
        preserving, rounding = (
            [(mode, width) for width in widths if self._offers(mode, width)] for mode in IEEE_MODES
        )
        independence = self._properties_1_2.roundingModeIndependence
        is_independent = independence == self._vk.VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL
        return (*preserving, *(rounding if is_independent or len(rounding) == len(widths) else ()))

    def _offers(self, mode: str, width: int) -> bool:
        return bool(getattr(self._properties_1_2, f"shader{mode}Float{width}", False))

    def memory_type(self, allowed: int) -> int:
        """Choose a type of coherent host memory from the bit mask `allowed`.

        Cached memory is preferred, because the host reads uncached memory very slowly.
        """
        vk = self._vk
        memory = vk.vkGetPhysicalDeviceMemoryProperties(self.handle)
        shared = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
        return next(
            index
            for wanted in (shared | vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT, shared)
            for index in range(memory.memoryTypeCount)
            if allowed >> index & 1 and memory.memoryTypes[index].propertyFlags & wanted == wanted
        )

    def check(self, binary: bytes, entry: EntryPoint) -> None:
        """Refuse a module that needs a version, capability or float control that is missing."""
        decoded = decode(binary)
        if decoded.version > self._newest_spirv:
            raise Unsupported("the device lacks SPIR-V {}.{}".format(*decoded.version))
        for statement in decoded.statements:
            if statement.op == "OpCapability" and statement.operands[0] not in self._capabilities:
                name = statement.operands[0]
                raise Unsupported(f"the device lacks {_FEATURES.get(name, name)}")
        for mode, *widths in entry.modes:
            if mode in FLOAT_CONTROLS and not self._offers(mode, widths[0]):
                raise Unsupported(f"the device lacks shader{mode}Float{widths[0]}")


def _feature_chain(vk: Any, kinds: list[str]) -> tuple[Any, list[Any]]:
    """Make a linked list of structures with no feature set. Return its head, and the structures.

    There is one for each version and extension. The head must be VkPhysicalDeviceFeatures2, whose
    member `features` is the structure of Vulkan 1.0.
    """
    chain: list[Any] = []
    for kind in (*kinds, "VkPhysicalDeviceFeatures2"):
        chain.append(getattr(vk, kind)(pNext=chain[-1] if chain else None))
    *later, head = chain
    return head, [head.features, *later]


def _create_instance(vk: Any, validate: bool) -> Any:
    # Without this extension the loader hides MoltenVK, and so every device of a Mac.
    portable = [
        each.extensionName
        for each in vk.vkEnumerateInstanceExtensionProperties(None)
        if each.extensionName == vk.VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME
    ]
    version = vk.VK_MAKE_VERSION(1, max(_SPIRV_VERSIONS), 0)
    request = vk.VkInstanceCreateInfo(
        pNext=instance_settings(vk) if validate else None,
        flags=vk.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR if portable else 0,
        pApplicationInfo=vk.VkApplicationInfo(apiVersion=version),
        ppEnabledLayerNames=[LAYER] if validate else None,
        ppEnabledExtensionNames=[*portable, *(LAYER_EXTENSIONS if validate else ())] or None,
    )
    instance = vk.vkCreateInstance(request, None)
    if validate:
        listen(vk, instance)
    return instance


def _choose(vk: Any, instance: Any) -> tuple[Any, int]:
    """Return a device, and the minor version of Vulkan to use on it."""
    newest = max(_SPIRV_VERSIONS)
    ranks = {}
    for physical in vk.vkEnumeratePhysicalDevices(instance):
        properties = vk.vkGetPhysicalDeviceProperties(physical)
        minor = min(vk.VK_VERSION_MINOR(properties.apiVersion), newest)
        if minor in _SPIRV_VERSIONS:
            ranks[physical, minor] = _DEVICE_PREFERENCE.index(properties.deviceType)
    if not ranks:
        raise Unavailable(f"no device has Vulkan 1.2. {ADVICE}")
    return min(ranks, key=ranks.__getitem__)


def _limits(limits: Any, largest_allocation: int) -> Limits:
    return Limits(
        memory=largest_allocation,
        storage=BindingLimits(
            count=limits.maxPerStageDescriptorStorageBuffers,
            size=limits.maxStorageBufferRange,
            alignment=limits.minStorageBufferOffsetAlignment,
        ),
        uniform=BindingLimits(
            count=limits.maxPerStageDescriptorUniformBuffers,
            size=limits.maxUniformBufferRange,
            alignment=limits.minUniformBufferOffsetAlignment,
        ),
        groups=tuple(limits.maxComputeWorkGroupCount),
        workgroup_size=tuple(limits.maxComputeWorkGroupSize),
        invocations=limits.maxComputeWorkGroupInvocations,
        workgroup_memory=limits.maxComputeSharedMemorySize,
    )
