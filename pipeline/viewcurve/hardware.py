"""What networks can run on here, as far as can be told without loading TensorFlow."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Device:
    name: str
    runtime: str
    is_gpu: bool
    fastest_dtype: str

    def __str__(self) -> str:
        return f"{self.name} with {self.runtime}"


def cpu(runtime: str, flags: set[str]) -> Device:
    """bfloat16 is quicker only with instructions for it, among those that the runtime uses."""
    quicker = bool(flags & {"avx512_bf16", "amx_bf16"})
    return Device("the CPU", runtime, False, "bfloat16" if quicker else "float32")


def gpu(runtime: str, name: str, generation: int) -> Device:
    """float16 is quicker with tensor cores, which came with compute capability 7."""
    return Device(f"the GPU ({name})", runtime, True, "float16" if generation >= 7 else "float32")


def cpu_flags() -> set[str]:
    cpuinfo = Path("/proc/cpuinfo")
    return set(cpuinfo.read_text().split()) if cpuinfo.exists() else set()


def may_have_gpu() -> bool:
    """Whether NVIDIA's driver is there, or WSL's stand-in for it, and its cards are not hidden."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    signs = ("/proc/driver/nvidia", "/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so")
    return not hidden and any(Path(sign).exists() for sign in signs)
