"""Tensors as other programs store them: in `.npy` files, and packed as in a `.tosa` file.

`load_npy` and `save_npy` also handle bf16 and fp8, for which numpy's format has no names. `pack`
and `unpack` convert between arrays and bytes in which i4 takes half a byte and i48 six bytes.
"""

from tosa_harness.formats.flatbuffer.packing import pack, unpack
from tosa_harness.formats.npy import load as load_npy
from tosa_harness.formats.npy import save as save_npy

__all__ = ["load_npy", "pack", "save_npy", "unpack"]
