"""Runs programs on a Vulkan driver, with their SPIR-V as it is."""

import functools
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from tosa_backends.arena import Arena, Limits, bindings_for, join_stages
from tosa_backends.driver import REMEDY, describe, prepare_driver, quiet
from tosa_backends.program import Dispatch, Program
from tosa_backends.spirv.binary import decode
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.passes import stages
from tosa_backends.spirv.passes.flatten import accesses, storage_of
from tosa_backends.spirv.passes.rewrite import pointee
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.types import Struct
from tosa_backends.spirv.verifier import verify
from tosa_harness import CompileError, Unavailable, Unsupported
from tosa_harness.tosa.types import Tensor

_KEPT_MEMORY = 1 << 22
_DEVICE_ORDER = (2, 1, 3, 0, 4)
"""Values of VkPhysicalDeviceType: discrete, integrated, virtual, other, CPU."""

_FEATURES = {
    "Int64": "shaderInt64",
    "Int16": "shaderInt16",
    "Int8": "shaderInt8",
    "Float64": "shaderFloat64",
    "Float16": "shaderFloat16",
    "Int64Atomics": "shaderBufferInt64Atomics",
    "StorageBuffer16BitAccess": "storageBuffer16BitAccess",
    "StorageBuffer8BitAccess": "storageBuffer8BitAccess",
    "VariablePointers": "variablePointers",
}
"""The feature that a device needs for each optional capability."""


@dataclass(frozen=True)
class _Pipeline:
    handle: Any
    layout: Any
    set_layout: Any
    kinds: dict[int, int]
    """Descriptor types, by binding number."""


class Vulkan:
    """An `Executor` for SPIR-V at every width that the driver has."""

    def __init__(self) -> None:
        self._gpu = _open_device()
        self.device = self._gpu.name

    def run(self, program: Program) -> dict[str, Tensor]:
        arena = Arena.of(program, self._gpu.limits)
        pipelines = [self._gpu.pipeline(_binary(d), d.entry_point) for d in program.dispatches]
        return arena.run(functools.partial(self._gpu.execute, arena, pipelines))

    def code(self, program: Program) -> dict[str, str]:
        binaries = dict.fromkeys(map(_binary, program.dispatches))
        return join_stages(stages(binary, ()) for binary in binaries)


def _binary(dispatch: Dispatch) -> bytes:
    if isinstance(dispatch.shader, str):
        raise Unsupported("Vulkan runs SPIR-V, and this shader is WGSL")
    return dispatch.shader


@functools.cache
def _open_device() -> "_Device":
    prepare_driver()
    try:
        import vulkan
    except OSError as error:
        raise Unavailable(f"no Vulkan loader was found. On Debian: {REMEDY}") from error
    try:
        with quiet():
            return _Device(vulkan)
    except vulkan.VkError as error:
        raise Unavailable(f"Vulkan does not start ({error!r}). On Debian: {REMEDY}") from error


class _Device:
    """A device with every core feature that it has turned on. It lasts as long as the process."""

    def __init__(self, vk: Any) -> None:
        self._vk = vk
        physical = self._choose()
        driver = vk.VkPhysicalDeviceDriverProperties()
        query = vk.VkPhysicalDeviceProperties2(pNext=driver)
        vk.vkGetPhysicalDeviceProperties2(physical, vk.ffi.addressof(query))
        names = (query.properties.deviceName, driver.driverInfo)
        self.name = describe(*(vk.ffi.string(name).decode() for name in names))
        self._memory = vk.vkGetPhysicalDeviceMemoryProperties(physical)
        limits = query.properties.limits
        self._push_size = limits.maxPushConstantsSize
        self._most_invocations = limits.maxComputeWorkGroupInvocations
        self._most_bindings = limits.maxPerStageDescriptorStorageBuffers
        self.limits = Limits(
            memory=max(heap.size for heap in self._memory.memoryHeaps),
            binding_size=limits.maxStorageBufferRange,
            binding_alignment=limits.minStorageBufferOffsetAlignment,
            groups=tuple(limits.maxComputeWorkGroupCount),
            workgroup_memory=limits.maxComputeSharedMemorySize,
        )
        self._start(physical)
        self._lifetime = ExitStack()
        self._kept = self._lifetime.enter_context(self._allocate(_KEPT_MEMORY))
        self.pipeline = functools.cache(self._compile)

    def _choose(self) -> Any:
        vk = self._vk
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        ranks = {}
        for physical in vk.vkEnumeratePhysicalDevices(instance):
            properties = vk.vkGetPhysicalDeviceProperties(physical)
            if properties.apiVersion >= vk.VK_MAKE_VERSION(1, 2, 0):
                ranks[physical] = _DEVICE_ORDER.index(properties.deviceType)
        if not ranks:
            raise Unavailable(f"no device has Vulkan 1.2. On Debian: {REMEDY}")
        return min(ranks, key=ranks.__getitem__)

    def _start(self, physical: Any) -> None:
        vk = self._vk
        since_1_2 = vk.VkPhysicalDeviceVulkan12Features()
        since_1_1 = vk.VkPhysicalDeviceVulkan11Features(pNext=since_1_2)
        features = vk.VkPhysicalDeviceFeatures2(pNext=since_1_1)
        vk.vkGetPhysicalDeviceFeatures2(physical, vk.ffi.addressof(features))
        self._lacking = {
            capability: name
            for capability, name in _FEATURES.items()
            if not any(getattr(each, name, 0) for each in (features.features, since_1_1, since_1_2))
        }
        family = next(
            index
            for index, each in enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(physical))
            if each.queueFlags & vk.VK_QUEUE_COMPUTE_BIT
        )
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1.0])
        self._handle = vk.vkCreateDevice(
            physical, vk.VkDeviceCreateInfo(pNext=features, pQueueCreateInfos=[queue]), None
        )
        self._queue = vk.vkGetDeviceQueue(self._handle, family, 0)
        resettable = vk.VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT
        pool = self._create("CommandPool", flags=resettable, queueFamilyIndex=family)
        (self._commands,) = vk.vkAllocateCommandBuffers(
            self._handle, vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        )
        self._barrier = vk.VkMemoryBarrier(
            srcAccessMask=vk.VK_ACCESS_SHADER_WRITE_BIT,
            dstAccessMask=vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT,
        )

    def _create(self, kind: str, **fields: Any) -> Any:
        description = getattr(self._vk, f"Vk{kind}CreateInfo")(**fields)
        return getattr(self._vk, f"vkCreate{kind}")(self._handle, description, None)

    @contextmanager
    def _temporary(self, kind: str, **fields: Any) -> Iterator[Any]:
        handle = self._create(kind, **fields)
        try:
            yield handle
        finally:
            getattr(self._vk, f"vkDestroy{kind}")(self._handle, handle, None)

    @contextmanager
    def _allocate(self, size: int) -> Iterator[tuple[Any, Tensor]]:
        """Yield a buffer, and its bytes as the host sees them."""
        vk = self._vk
        usage = vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
        shared = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
        with self._temporary("Buffer", size=size, usage=usage) as buffer:
            needs = vk.vkGetBufferMemoryRequirements(self._handle, buffer)
            index = next(
                index
                for index, kind in enumerate(self._memory.memoryTypes)
                if needs.memoryTypeBits >> index & 1 and kind.propertyFlags & shared == shared
            )
            request = vk.VkMemoryAllocateInfo(allocationSize=needs.size, memoryTypeIndex=index)
            try:
                memory = vk.vkAllocateMemory(self._handle, request, None)
            except vk.VkErrorOutOfDeviceMemory:
                raise Unsupported(f"the device has no room for {size} bytes") from None
            try:
                vk.vkBindBufferMemory(self._handle, buffer, memory, 0)
                mapped = vk.vkMapMemory(self._handle, memory, 0, size, 0)
                yield buffer, np.frombuffer(mapped, np.uint8)
            finally:
                vk.vkFreeMemory(self._handle, memory, None)

    def _compile(self, binary: bytes, entry_point: str) -> _Pipeline:
        vk = self._vk
        compute = vk.VK_SHADER_STAGE_COMPUTE_BIT
        try:
            kinds = self._descriptor_types(binary, entry_point)
        except InvalidModule as error:
            raise CompileError(str(error)) from None
        slots = [
            vk.VkDescriptorSetLayoutBinding(
                binding=number, descriptorType=kind, descriptorCount=1, stageFlags=compute
            )
            for number, kind in kinds.items()
        ]
        set_layout = self._create("DescriptorSetLayout", pBindings=slots)
        pushed = vk.VkPushConstantRange(stageFlags=compute, size=self._push_size)
        layout = self._create(
            "PipelineLayout", pSetLayouts=[set_layout], pPushConstantRanges=[pushed]
        )
        try:
            with self._temporary("ShaderModule", codeSize=len(binary), pCode=binary) as module:
                stage = vk.VkPipelineShaderStageCreateInfo(
                    stage=compute, module=module, pName=entry_point
                )
                request = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
                (handle,) = vk.vkCreateComputePipelines(self._handle, None, 1, [request], None)
        except vk.VkError as error:
            raise CompileError(f"the driver refused the module: {error!r}") from None
        return _Pipeline(handle, layout, set_layout, kinds)

    def _descriptor_types(self, binary: bytes, entry_point: str) -> dict[int, int]:
        """Return the bindings that a module declares, and refuse what could crash the driver."""
        vk, module = self._vk, read(binary)
        verify(module)
        self.limits.check_module(module)
        size = module.entry_point(entry_point).local_size
        if math.prod(size) > self._most_invocations:
            raise Unsupported(f"a workgroup of {size} exceeds {self._most_invocations} invocations")
        for statement in decode(binary).statements:
            if statement.op == "OpCapability" and statement.operands[0] in self._lacking:
                raise Unsupported(f"the device lacks {self._lacking[statement.operands[0]]}")
        kinds = {}
        for variable, ops in accesses(module).items():
            if not ops or "Binding" not in variable.decorations:
                continue
            block = pointee(variable)
            if variable.decorations.get("DescriptorSet") != (0,) or not isinstance(block, Struct):
                raise Unsupported(f"%{variable.name} is not one buffer in descriptor set 0")
            uniform = (storage_of(variable), block.block) == ("Uniform", "Block")
            kinds[variable.decorations["Binding"][0]] = (
                vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                if uniform
                else vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
            )
        if len(kinds) > self._most_bindings:
            raise Unsupported(f"{len(kinds)} bindings exceed the device's {self._most_bindings}")
        return kinds

    def execute(self, arena: Arena, pipelines: Sequence[_Pipeline], image: Tensor) -> Tensor:
        vk = self._vk
        descriptors = 1 + sum(len(pipeline.kinds) for pipeline in pipelines)
        sizes = [
            vk.VkDescriptorPoolSize(type=kind, descriptorCount=descriptors)
            for kind in (vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
        ]
        with ExitStack() as stack:
            small = arena.size <= _KEPT_MEMORY
            buffer, mapped = (
                self._kept if small else stack.enter_context(self._allocate(arena.size))
            )
            pool = stack.enter_context(
                self._temporary("DescriptorPool", maxSets=len(pipelines) + 1, pPoolSizes=sizes)
            )
            mapped[: arena.size] = image
            vk.vkBeginCommandBuffer(self._commands, vk.VkCommandBufferBeginInfo())
            try:
                for dispatch, pipeline in zip(arena.program.dispatches, pipelines, strict=True):
                    self._record(
                        dispatch, pipeline, self._bind(arena, buffer, pool, dispatch, pipeline)
                    )
            finally:
                vk.vkEndCommandBuffer(self._commands)
            submit = vk.VkSubmitInfo(pCommandBuffers=[self._commands])
            vk.vkQueueSubmit(self._queue, 1, [submit], None)
            vk.vkQueueWaitIdle(self._queue)
            return mapped[: arena.output_size].copy()

    def _bind(
        self, arena: Arena, buffer: Any, pool: Any, dispatch: Dispatch, pipeline: _Pipeline
    ) -> Any:
        vk = self._vk
        (descriptors,) = vk.vkAllocateDescriptorSets(
            self._handle,
            vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[pipeline.set_layout]),
        )
        ranges = map(arena.locate, bindings_for(dispatch, pipeline.kinds))
        writes = [
            vk.VkWriteDescriptorSet(
                dstSet=descriptors,
                dstBinding=number,
                descriptorCount=1,
                descriptorType=kind,
                pBufferInfo=[vk.VkDescriptorBufferInfo(buffer=buffer, offset=offset, range=size)],
            )
            for (number, kind), (offset, size) in zip(pipeline.kinds.items(), ranges, strict=True)
        ]
        vk.vkUpdateDescriptorSets(self._handle, len(writes), writes, 0, None)
        return descriptors

    def _record(self, dispatch: Dispatch, pipeline: _Pipeline, descriptors: Any) -> None:
        vk, commands, layout = self._vk, self._commands, pipeline.layout
        self.limits.check_groups(dispatch)
        point = vk.VK_PIPELINE_BIND_POINT_COMPUTE
        vk.vkCmdBindPipeline(commands, point, pipeline.handle)
        vk.vkCmdBindDescriptorSets(commands, point, layout, 0, 1, [descriptors], 0, None)
        if size := len(dispatch.push_constants):
            if size > self._push_size:
                raise Unsupported(f"{size} bytes of push constants exceed {self._push_size}")
            values = vk.ffi.from_buffer(dispatch.push_constants)
            vk.vkCmdPushConstants(commands, layout, vk.VK_SHADER_STAGE_COMPUTE_BIT, 0, size, values)
        vk.vkCmdDispatch(commands, *dispatch.groups)
        shader = vk.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
        later = shader | vk.VK_PIPELINE_STAGE_HOST_BIT
        vk.vkCmdPipelineBarrier(commands, shader, later, 0, 1, [self._barrier], 0, None, 0, None)
