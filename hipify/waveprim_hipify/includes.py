"""What becomes of each `#include`: which headers have a twin in HIP, and which have none."""
from __future__ import annotations

import re
from typing import Iterator

from .text import code_of

LIBCUDACXX = "hipcub/libcudacxx.hpp"
THRUST_ITERATORS = "hipcub/thrust_iterators.hpp"

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]*)[>"]', re.MULTILINE)

# hipify-perl drops the names of some of these, and leaves others or gives them an AMD-only twin.
_TWINS = {
    "hip/hip_runtime.h": r"""
        (builtin|device|driver|vector)_types\.h | (crt/)?host_(config|defines)\.h
      | device_(launch_parameters|atomic_functions)\.h | cuda_device_runtime_api\.h
      | (common|device|math|texture_fetch|vector)_functions\.h
      | sm_\d+_(atomic_functions|intrinsics)\.h""",
    "hip/hip_bf16.h": r"cuda_bf16\.h(pp)?",
    "hip/hip_fp16.h": r"cuda_fp16\.hpp",
    LIBCUDACXX: r"""
        cuda/(__cccl_config|cmath|functional|iterator) | nv/target
      | cuda/std/(array|cassert|cfloat|climits|cmath|cstddef|cstdint|functional|iterator|limits
                 |tuple|type_traits|utility|version)""",
    THRUST_ITERATORS: r"thrust/iterator/(constant|counting|discard|transform)_iterator\.h",
}

# The headers of CUDA's toolkit and samples. Any that is left after porting has no twin.
_NVIDIAS = re.compile(
    r"""(cooperative_groups|crt|nvtx3|cutlass|cute|nv)/.*
      | (cuda_\w+|cuda[A-Z]\w*|cu(blas|dnn|fft|file|pti|rand|solver|sparse|tensor)\w*
        |helper_(cuda|math)|mma|nccl|npp\w*|nvml|nvjpeg|nvJitLink|nvToolsExt\w*)\.h(pp)?""",
    re.VERBOSE,
)


def includes_in(code: str) -> Iterator[re.Match[str]]:
    """Group 1 of each match is the header's name."""
    return _INCLUDE.finditer(code)


def included_by(content: bytes) -> set[str]:
    return {match[1] for match in includes_in(code_of(content))}


def ported_name(header: str, is_own: bool) -> str | None:
    """None leaves the choice to hipify-perl, which would rename `my/cuda.h` too."""
    if is_own:
        return header
    for twin, pattern in _TWINS.items():
        if re.fullmatch(pattern, header, re.VERBOSE):
            return twin
    is_kept = header.startswith("helper_") or ("/" in header and header != "cub/cub.cuh")
    return header if is_kept else None


def lacks_twin(header: str) -> bool:
    return header == "" or _NVIDIAS.fullmatch(header) is not None
