"""A Vulkan logical device: its pipelines, its memory and its queue.

`vk` is the `vulkan` package throughout. It is passed in, because importing it fails until a Vulkan
loader has been found. `executor` runs each `Program` of compute dispatches here. All of a program's
buffers are ranges of one host-visible allocation, which an `Arena` lays out.
"""

import functools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from tosa_backends.arena import KEPT_MEMORY, Arena, bindings_for
from tosa_backends.program import Constants, Dispatch
from tosa_backends.spirv.errors import InvalidModule
from tosa_backends.spirv.interface import is_uniform_buffer, used_variables
from tosa_backends.spirv.layout import packed_size
from tosa_backends.spirv.module import EntryPoint, Module, pointee
from tosa_backends.spirv.reader import read
from tosa_backends.spirv.types import Struct
from tosa_backends.spirv.verifier import verify
from tosa_backends.vulkan.physical import PhysicalDevice
from tosa_backends.vulkan.validation import check_layer_is_on, raising_reports
from tosa_harness import CompileError, Unsupported
from tosa_harness.toolkit.graphs import Tensor

_DESCRIPTOR_TYPES = {"uniform": 6, "storage": 7}
"""Values of VkDescriptorType."""


@dataclass(frozen=True)
class _Pipeline:
    """A compiled shader, with the layout of the buffers that it binds."""

    handle: Any
    layout: Any
    set_layout: Any
    kinds: dict[int, str]
    """`uniform` or `storage`, by binding number."""


class Device:
    """The best GPU of the machine. Nothing ever closes it.

    With `validate`, it is opened under the validation layer.
    """

    def __init__(self, vk: Any, validate: bool) -> None:
        self._vk = vk
        self.lost_error: type[Exception] = vk.VkErrorDeviceLost
        """What any call raises once the driver has given up on the device."""
        self._lifetime = ExitStack()
        with raising_reports():
            self.physical = PhysicalDevice(vk, validate)
            self._start(self.physical.handle)
            self._kept = self._lifetime.enter_context(self._allocate(KEPT_MEMORY))
            """The allocation that every small program reuses, which `_lifetime` keeps alive."""
        if validate:
            # A buffer with no size breaks a rule, and harms no driver that it reaches.
            usage = vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
            check_layer_is_on(vk, lambda: self._create("Buffer", size=0, usage=usage))
        self.pipeline = functools.cache(self._compile)
        """Returns the pipeline for a SPIR-V binary, an entry point and constants, compiled once."""

    def _start(self, physical: Any) -> None:
        vk = self._vk
        family = next(
            index
            for index, each in enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(physical))
            if each.queueFlags & vk.VK_QUEUE_COMPUTE_BIT
        )
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1.0])
        request = vk.VkDeviceCreateInfo(
            pNext=self.physical.features,
            pQueueCreateInfos=[queue],
            ppEnabledExtensionNames=self.physical.extensions or None,
        )
        self._handle = vk.vkCreateDevice(physical, request, None)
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
        """Create a Vulkan object. For the kind `Buffer`, this calls `vkCreateBuffer`."""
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
        with self._temporary("Buffer", size=size, usage=usage) as buffer:
            requirements = vk.vkGetBufferMemoryRequirements(self._handle, buffer)
            index = self.physical.memory_type(requirements.memoryTypeBits)
            request = vk.VkMemoryAllocateInfo(
                allocationSize=requirements.size, memoryTypeIndex=index
            )
            try:
                memory = vk.vkAllocateMemory(self._handle, request, None)
            except (vk.VkErrorOutOfDeviceMemory, vk.VkErrorOutOfHostMemory):
                raise Unsupported(f"the device has no room for {size} bytes") from None
            try:
                vk.vkBindBufferMemory(self._handle, buffer, memory, 0)
                mapped = vk.vkMapMemory(self._handle, memory, 0, size, 0)
                yield buffer, np.frombuffer(mapped, np.uint8)
            finally:
                vk.vkFreeMemory(self._handle, memory, None)

    def _compile(self, binary: bytes, entry_point: str, specialization: Constants) -> _Pipeline:
        vk = self._vk
        compute = vk.VK_SHADER_STAGE_COMPUTE_BIT
        try:
            # A driver may crash on a module that is invalid or beyond its limits, so check first.
            module = read(binary, dict(specialization))
            verify(module)
            self.physical.limits.check_module(module, entry_point)
            entry = module.entry_point(entry_point)
            self.physical.check(binary, entry)
            kinds = _binding_kinds(module, entry)
        except InvalidModule as error:
            raise CompileError(str(error)) from None
        self.physical.limits.check_bindings(kinds)
        slots = [
            vk.VkDescriptorSetLayoutBinding(
                binding=number,
                descriptorType=_DESCRIPTOR_TYPES[kind],
                descriptorCount=1,
                stageFlags=compute,
            )
            for number, kind in kinds.items()
        ]
        set_layout = self._create("DescriptorSetLayout", pBindings=slots)
        # The layout offers all the push constants that the device has, so it suits any shader.
        pushed = vk.VkPushConstantRange(stageFlags=compute, size=self.physical.push_size)
        layout = self._create(
            "PipelineLayout", pSetLayouts=[set_layout], pPushConstantRanges=[pushed]
        )
        try:
            with self._temporary("ShaderModule", codeSize=len(binary), pCode=binary) as shader:
                stage = vk.VkPipelineShaderStageCreateInfo(
                    stage=compute,
                    module=shader,
                    pName=entry_point,
                    pSpecializationInfo=self._specialization_info(module),
                )
                request = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
                (handle,) = vk.vkCreateComputePipelines(self._handle, None, 1, [request], None)
        except self.lost_error:
            raise
        except vk.VkError as error:
            raise CompileError(f"the driver refused the module: {error!r}") from None
        return _Pipeline(handle, layout, set_layout, kinds)

    def _specialization_info(self, module: Module) -> Any:
        """Describe the values that a module was read with, so that the driver sets them itself."""
        vk, data, entries = self._vk, bytearray(), []
        given = {each.spec_id: each.value for each in module.spec_constants if not each.is_default}
        for spec_id, constant in given.items():
            assert isinstance(constant.value, int)  # a scalar's bits
            size = packed_size(constant.type)
            entries.append(
                vk.VkSpecializationMapEntry(constantID=spec_id, offset=len(data), size=size)
            )
            data += constant.value.to_bytes(size, "little")
        if not entries:
            return None
        return vk.VkSpecializationInfo(
            pMapEntries=entries, dataSize=len(data), pData=vk.ffi.from_buffer(data)
        )

    def execute(self, arena: Arena, pipelines: Sequence[_Pipeline], image: Tensor) -> Tensor:
        """Upload the arena's bytes, run its program, and return the bytes of its outputs."""
        vk = self._vk
        # Vulkan forbids a pool with no room, so both of its counts get one to spare.
        descriptors = 1 + sum(len(pipeline.kinds) for pipeline in pipelines)
        sizes = [
            vk.VkDescriptorPoolSize(type=kind, descriptorCount=descriptors)
            for kind in _DESCRIPTOR_TYPES.values()
        ]
        with ExitStack() as stack:
            is_small = arena.size <= KEPT_MEMORY
            buffer, mapped = (
                self._kept if is_small else stack.enter_context(self._allocate(arena.size))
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
            self._submit()
            return mapped[: arena.output_size].copy()

    def _submit(self) -> None:
        vk = self._vk
        submit = vk.VkSubmitInfo(pCommandBuffers=[self._commands])
        vk.vkQueueSubmit(self._queue, 1, [submit], None)
        vk.vkQueueWaitIdle(self._queue)

    def _bind(
        self, arena: Arena, buffer: Any, pool: Any, dispatch: Dispatch, pipeline: _Pipeline
    ) -> Any:
        """Return a descriptor set that points each binding at its range of the arena."""
        vk = self._vk
        (descriptors,) = vk.vkAllocateDescriptorSets(
            self._handle,
            vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[pipeline.set_layout]),
        )
        ranges = map(arena.locate, bindings_for(dispatch, pipeline.kinds), pipeline.kinds.values())
        writes = [
            vk.VkWriteDescriptorSet(
                dstSet=descriptors,
                dstBinding=number,
                descriptorCount=1,
                descriptorType=_DESCRIPTOR_TYPES[kind],
                pBufferInfo=[vk.VkDescriptorBufferInfo(buffer=buffer, offset=offset, range=size)],
            )
            for (number, kind), (offset, size) in zip(pipeline.kinds.items(), ranges, strict=True)
        ]
        vk.vkUpdateDescriptorSets(self._handle, len(writes), writes, 0, None)
        return descriptors

    def _record(self, dispatch: Dispatch, pipeline: _Pipeline, descriptors: Any) -> None:
        """Record one dispatch, and a barrier that makes its writes visible to what follows."""
        vk, commands, layout = self._vk, self._commands, pipeline.layout
        self.physical.limits.check_groups(dispatch)
        point = vk.VK_PIPELINE_BIND_POINT_COMPUTE
        vk.vkCmdBindPipeline(commands, point, pipeline.handle)
        vk.vkCmdBindDescriptorSets(commands, point, layout, 0, 1, [descriptors], 0, None)
        if size := len(dispatch.push_constants):
            if size > (most := self.physical.push_size):
                raise Unsupported(f"{size} bytes of push constants exceed {most}")
            values = vk.ffi.from_buffer(dispatch.push_constants)
            vk.vkCmdPushConstants(commands, layout, vk.VK_SHADER_STAGE_COMPUTE_BIT, 0, size, values)
        vk.vkCmdDispatch(commands, *dispatch.groups)
        shader = vk.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
        later = shader | vk.VK_PIPELINE_STAGE_HOST_BIT
        vk.vkCmdPipelineBarrier(commands, shader, later, 0, 1, [self._barrier], 0, None, 0, None)


def _binding_kinds(module: Module, entry: EntryPoint) -> dict[int, str]:
    """Return `uniform` or `storage` for each buffer that an entry point uses, by binding."""
    kinds = {}
    for variable in used_variables(module, entry):
        if "Binding" not in variable.decorations:
            continue
        block = pointee(variable)
        if variable.decorations.get("DescriptorSet") != (0,) or not isinstance(block, Struct):
            raise Unsupported(f"%{variable.name} is not one buffer in descriptor set 0")
        kind = "uniform" if is_uniform_buffer(variable) else "storage"
        kinds[variable.decorations["Binding"][0]] = kind
    return kinds
