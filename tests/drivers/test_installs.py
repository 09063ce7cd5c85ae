"""Installing tools and a driver. Each test is a process of its own, with a cache of its own."""

import os
import subprocess
import sys

import pytest

from tosa_backends import toolchain
from tosa_backends.driver import prepare_driver
from tosa_harness import Unavailable

# Stands in for conda-forge, and can die half way.
INSTALL = """
import os, sys, time
from tosa_backends import toolchain

def download(packages, prefix):
    (prefix / "bin").mkdir()
    if "die" in sys.argv:
        (prefix / "bin/spirv-val").write_text("half")
        os._exit(9)
    time.sleep(0.3)
    (prefix / "bin/spirv-val").write_text("whole")

toolchain._download = download
print(toolchain.program("spirv-val").read_text())
"""
OPEN_DEVICE = "from tosa_backends.wgsl.executor import WebGpu; print(WebGpu().device)"


def start(script, *arguments, **variables):
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.fixture
def bare(tmp_path, monkeypatch):
    monkeypatch.setenv("TOSA_HARNESS_CACHE", str(tmp_path / "a cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(toolchain.OFFLINE, raising=False)
    return tmp_path


def test_after_a_killed_install_concurrent_runs_install_once(bare):
    killed = start(INSTALL, "die")
    killed.communicate()
    assert killed.returncode == 9
    outputs, notes = zip(*[p.communicate() for p in [start(INSTALL), start(INSTALL)]], strict=True)
    assert outputs == ("whole\n", "whole\n")
    [line] = "".join(notes).splitlines()
    assert "installing spirv-tools" in line


def test_path_comes_first(bare):
    (bare / "spirv-val").touch(0o755)
    assert toolchain.program("spirv-val") == bare / "spirv-val"


def test_offline_gives_the_command(bare, monkeypatch):
    monkeypatch.setenv(toolchain.OFFLINE, "1")
    with pytest.raises(Unavailable, match=r"--offline.*apt install glslang-tools"):
        toolchain.program("glslang")


def test_offline_with_no_driver_gives_the_command(bare):
    missing = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), str(bare / "none.json"))
    _, error = start(OPEN_DEVICE, **missing, **{toolchain.OFFLINE: "1"}).communicate()
    assert "Unavailable" in error
    assert "apt install libvulkan1 mesa-vulkan-drivers" in error


def test_a_named_driver_that_does_not_start_is_not_replaced(tmp_path):
    missing = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), str(tmp_path / "none.json"))
    device, error = start(OPEN_DEVICE, **missing).communicate()
    assert not device
    assert "none.json does not start" in error


def test_a_device_starts_after_the_users_own_use_of_wgpu():
    earlier = "import tosa_backends.driver as d, wgpu; d.prepare_driver()\n"
    earlier += "wgpu.gpu.enumerate_adapters_sync()\n"
    device, error = start(earlier + OPEN_DEVICE).communicate()
    assert device.strip(), error


def test_a_device_starts_in_silence():
    prepare_driver()
    device, noise = start(OPEN_DEVICE).communicate()
    assert device.strip()
    assert "LLVM" not in device
    assert noise == ""
