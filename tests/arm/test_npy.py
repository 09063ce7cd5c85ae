"""`.npy` files, as manifests, models, Arm's folders and commands exchange them."""

import numpy as np
import pytest

from tosa_harness.case import BadInput
from tosa_harness.cases.sources import NpyFile
from tosa_harness.formats import npy
from tosa_harness.tosa.types import DType, unsigned

GRID = np.arange(6).reshape(2, 3)


def loaded(path, dtype, **more):
    return NpyFile.open(path, DType(dtype), **more).load()


@pytest.mark.parametrize("dtype", DType)
@pytest.mark.parametrize("save", [npy.save, np.save])
def test_every_type_reads_back_however_it_was_saved(dtype, save, tmp_path):
    for values in (GRID, GRID[0, 1], GRID[:0], GRID[:, ::2], GRID.reshape((2, 3) + (1,) * 30)):
        values = np.array(values, order="C").astype(dtype.numpy)
        save(tmp_path / "x.npy", values)
        np.testing.assert_array_equal(loaded(tmp_path / "x.npy", dtype), values, strict=True)


@pytest.mark.parametrize("dtype", [DType.BF16, DType.FP8E4M3, DType.FP8E5M2])
def test_unsigned_integers_are_the_bits_of_what_numpy_cannot_name(dtype, tmp_path):
    np.save(tmp_path / "x.npy", unsigned(GRID.astype(dtype.numpy)))
    assert loaded(tmp_path / "x.npy", dtype).tolist() == GRID.tolist()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("values", [np.asfortranarray(GRID, "f4"), GRID.astype(">f4")])
def test_any_version_order_and_byte_order_gives_a_plain_array(version, values, tmp_path):
    with (tmp_path / "x.npy").open("wb") as file:
        np.lib.format.write_array(file, values, version)
    found = npy.load(tmp_path / "x.npy", DType.F32)
    np.testing.assert_array_equal(found, GRID.astype(np.float32), strict=True)
    assert found.flags.c_contiguous


@pytest.mark.parametrize(
    ("values", "dtype", "cause"),
    [
        (np.float32([2**31]), "i32", "its value 2147483648.0 is outside i32"),
        (np.float16([2**15]), "i16", "is outside i16"),
        (np.array([2.0**63]), "i64", "is outside i64"),
        (np.array([0.5]), "i8", "its value 0.5 is outside i8"),
        (np.array([np.nan]), "i8", "its value nan is outside i8"),
        (np.uint8([200]), "i8", "its value 200 is outside i8"),
        (np.int8([-8]), "i4", "its value -8 is outside i4"),
        (np.array([1e10]), "f16", "is outside f16"),
        (np.array([np.inf]), "fp8e4m3", "its value inf is outside fp8e4m3"),
        (np.array(["a"]), "i8", "no element type"),
        (np.array([None]), "i8", "no element type"),
        (np.zeros(1, "V2"), "f32", "which is not f32"),
    ],
)
def test_values_that_the_type_does_not_hold_are_refused(values, dtype, cause, tmp_path):
    np.save(tmp_path / "x.npy", values)
    with pytest.raises(BadInput, match=f"x.npy: .*{cause}"):
        loaded(tmp_path / "x.npy", dtype)


def test_each_types_limits_and_bools_are_taken(tmp_path):
    for dtype in (one for one in DType if not (one.is_float or one.is_block_scaled)):
        for values in (np.array(dtype.limits()), np.array([False, True])):
            np.save(tmp_path / "x.npy", values)
            assert loaded(tmp_path / "x.npy", dtype).tolist() == values.tolist()


def test_a_damaged_file_is_refused_with_its_name(tmp_path):
    npy.save(path := tmp_path / "x.npy", GRID.astype(np.int32))
    whole = path.read_bytes()
    huge = whole.replace(b"(2, 3), }" + b" " * 12, b"(2, 3000000000000), }")
    for damaged in (*(whole[:end] for end in range(len(whole))), huge, whole.replace(b")", b"(")):
        path.write_bytes(damaged)
        with pytest.raises(BadInput, match=r"x\.npy: it is (cut short|no \.npy file)"):
            loaded(path, "i32")
