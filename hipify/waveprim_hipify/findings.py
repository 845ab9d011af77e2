"""Finds what hipify-perl cannot port. It searches text, so it can miss a case or cry wolf."""
from __future__ import annotations

import re
from bisect import bisect_left
from typing import Callable, Iterator, NamedTuple, Tuple

from .facade import Facade
from .includes import includes_in, lacks_twin
from .libraries import uses_in
from .text import code_of

_Hits = Iterator[Tuple[int, str]]  # A place in the text, and what is wrong there.


class Finding(NamedTuple):
    line: int
    kind: str
    message: str


def _missing_from_facade(code: str, facade: Facade) -> _Hits:
    for match in includes_in(code):
        if re.match(r"(hip)?cub/", match[1]) and not facade.has_header(match[1]):
            yield match.start(), f"the facade has no <{match[1]}>"

    scope = r"\b(?:hip)?cub\s*::\s*"
    if re.search(r"\busing\s+namespace\s+(?:::)?(?:hip)?cub\b", code):
        # Only the shape of a name tells that it is CUB's.
        shaped = r"Device[A-Z]\w*(?=\s*::)|Dispatch[A-Z]|Agent[A-Z]|Grid(?:Bar|Even|Queue)|Tex[OR]"
        scope = rf"(?:{scope}|(?<![\w:.>])(?={shaped}))"
    own_names = set(re.findall(r"\b(?:struct|class|namespace)\s+(\w+)", code))
    for match in re.finditer(scope + r"(\w+)(?:\s*::\s*(\w+))?", code):
        name, member = match.groups()
        if not facade.has(name, member) and not (name in own_names and match[0].startswith(name)):
            whole = f"{name}::{member}" if facade.has(name) or name == "detail" else name
            yield match.start(), f"the facade has no cub::{whole}"

    defined = facade.macros.union(re.findall(r"#\s*define\s+(\w+)", code))
    for match in re.finditer(r"\b(?:_*CUB_\w+|_?Cub(?:Debug|Log)\w*)", code):
        if match[0] not in defined:
            yield match.start(), f"the facade has no {match[0]}"


def _other_libraries(code: str, is_own: Callable[[str], bool]) -> _Hits:
    needs = {
        "thrust": "needs rocThrust on AMD, or one of waveprim's own calls in its place",
        "cuda": "needs libhipcxx on AMD, or the standard library in its place",
    }
    for match in includes_in(code):
        if re.match(r"thrust/|cuda/(?!.*\.(h|hpp|cuh)$)", match[1]) and not is_own(match[1]):
            yield match.start(), f"<{match[1]}> {needs[match[1].split('/')[0]]}"
    for place, name, stand_in in uses_in(code):
        if stand_in is None and name.split("::")[0] in needs:
            yield place, f"{name} {needs[name.split('::')[0]]}"
    for match in re.finditer(r"\busing\s+namespace\s+(?:::)?(thrust|cuda)(?:::std)?\s*;", code):
        yield match.start(), f"namespace {match[1]} {needs[match[1]]}"


def _nvidia_only(code: str, cuda_names: set[str], is_own: Callable[[str], bool]) -> _Hits:
    for match in includes_in(code):
        if lacks_twin(match[1]) and not is_own(match[1]):
            yield match.start(), f"HIP has no twin of <{match[1]}>"
    shapes = r"\b(?:cu(?:da|blas|dnn|fft|rand|solver|sparse)?[A-Z]|CU[a-z_]|CUDA_|__nv_|nvrtc)\w+"
    for match in re.finditer(shapes, code):
        if match[0] in cuda_names:
            yield match.start(), f"hipify-perl has no HIP name for {match[0]}"
    for match in re.finditer(r"\b(?:nvcuda|wmma)\s*::|\bnamespace\s+nvcuda\b", code):
        yield match.start(), "matrix instructions need rocWMMA on AMD"
    groups = r"\b(?:cg|cooperative_groups)\s*::\s*(reduce|(?:in|ex)clusive_scan|memcpy_async)\b"
    for match in re.finditer(groups, code):
        yield match.start(), f"HIP's cooperative groups have no {match[1]}"
    for match in re.finditer(r"\b__hip_fp8\w*_fnuz\b", code):
        yield match.start(), f"{match[0]} is another format than CUDA's 8-bit floats"
    for match in re.finditer(r"\b(?:(?:CUDA|CUDART|CCCL)_VERSION|__CUDACC_VER_\w+)\b", code):
        yield match.start(), f"{match[0]} is not defined on AMD, so an #if takes it for 0"
    for match in re.finditer(r"\b__CUDA_ARCH__\b", code):
        yield match.start(), "__CUDA_ARCH__ is not defined on AMD; see __HIP_DEVICE_COMPILE__"


def _inline_ptx(code: str) -> _Hits:
    for match in re.finditer(r'\b(?:asm|__asm|__asm__)\b[\w\s]*\((?!\s*""\s*[:)])', code):
        yield match.start(), "inline PTX does not assemble on AMD"


_LANE_CALL = r"_sync\b|__syncwarp|__shfl|__ballot|__activemask|Shuffle(?:Up|Down|Index)|\bWARP_"
_LANE_WORD = r"(?<![a-z])lane|Lane|(?<![A-Z])LANE|(?i:warp)"
_MASK_WORD = r"(?i:(?:\b|full|all|active|member|final)_?mask)"
_WARP_SIZE = r"(?:32|0x20)[uU]?\b(?!\.)"
_LAST_LANE = r"(?:31|0[xX]1[fF])[uU]?\b"
_THREAD = r"(?:threadIdx\.x|blockDim\.x|\w*[tT]id\b|\w*[tT]hread_?[iI]dx?\b)[\s)]*"
_WIDTH_ADVICE = "assumes 32 lanes, but a wave may have 64: use warpSize or HIPCUB_WARP_THREADS"

# Each pattern counts in a statement that matches its context.
_LANE_RULES = (
    (rf"{_LANE_CALL}|{_LANE_WORD}|{_MASK_WORD}", r"\b0[xX][fF]{4}'?[fF]{4}[uU]?\b",
     "a mask of 32 lanes leaves out half of a wave of 64"),
    (r"__ballot|__activemask|__match_a", r"\b(?:unsigned(?! long)|u?int32_t|int|__popc|__ffs)\b",
     "a ballot has 64 bits on a wave of 64"),
    (rf"{_LANE_CALL}|{_LANE_WORD}", rf"(?<![\w.])(?:{_WARP_SIZE}|{_LAST_LANE})", _WIDTH_ADVICE),
    ("", rf"{_THREAD}(?:[%/]\s*{_WARP_SIZE}|&\s*{_LAST_LANE}|>>\s*5\b)", _WIDTH_ADVICE),
)


def _lane_assumptions(code: str) -> _Hits:
    # A logical warp of 32 lanes is right on any GPU.
    warp_class = r"\bWarp[A-Z]\w+\s*<(?:[^;{}()]|\([^;{}]*?\))*>"
    code = re.sub(warp_class, lambda m: m[0].replace("32", "  "), code)
    for statement in re.finditer(r"#(?:\\\n|[^\n])*|[^;{}#]+", code):
        for context, pattern, advice in _LANE_RULES:
            match = re.search(pattern, statement[0])
            if match and re.search(context, statement[0]):
                yield statement.start() + match.start(), advice
    for match in re.finditer(r"\bfor\s*\([^;]*=\s*16\s*;[^{]{0,80}?\{?[^;{}]*__shfl", code):
        yield match.start(), _WIDTH_ADVICE


def find(
    ported: bytes, facade: Facade, cuda_names: set[str], is_own: Callable[[str], bool]
) -> list[Finding]:
    code = code_of(ported)
    kinds = {
        "cub": _missing_from_facade(code, facade),
        "library": _other_libraries(code, is_own),
        "cuda": _nvidia_only(code, cuda_names, is_own),
        "ptx": _inline_ptx(code),
        "lanes": _lane_assumptions(code),
    }
    line_ends = [match.start() for match in re.finditer("\n", code)]
    return sorted({
        Finding(bisect_left(line_ends, place) + 1, kind, message)
        for kind, hits in kinds.items()
        for place, message in hits
    })
