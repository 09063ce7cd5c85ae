"""Chrome's WGSL compiler, which refuses much that wgpu's lets through. It needs no driver."""

import functools
import os
from unittest import mock

import wgpudawn


@functools.cache
def _device():
    with mock.patch.dict(os.environ, WGPU_BACKEND_TYPE="Null"):
        return wgpudawn.gpu.request_adapter_sync().request_device_sync()


def check_with_tint(text):
    """Raise if Tint refuses a shader."""
    _device().create_shader_module(code=text)
