"""Puts right what hipify-perl would leave as it is, or get wrong."""
from __future__ import annotations

import re
from typing import Callable, Iterator

from .facade import Facade
from .includes import includes_in, ported_name
from .libraries import uses_in
from .text import Edit, code_of, edited

_NAMES = {
    # hipify-perl takes the first for another type than `__nv_bfloat16`, and leaves the second.
    "nv_bfloat16": "__hip_bfloat16",
    "nv_bfloat162": "__hip_bfloat162",
    "CUB_VERSION": "HIPCUB_CUB_VERSION",
    "CUB_MAJOR_VERSION": "HIPCUB_CUB_MAJOR_VERSION",
    "CUB_MINOR_VERSION": "HIPCUB_CUB_MINOR_VERSION",
    "CCCL_MAJOR_VERSION": "HIPCUB_CUB_MAJOR_VERSION",
    "CCCL_MINOR_VERSION": "HIPCUB_CUB_MINOR_VERSION",
    "CUB_NS_QUALIFIER": "HIPCUB_NS_QUALIFIER",
    "CUB_PTX_LOG_WARP_THREADS": "HIPCUB_LOG_WARP_THREADS",
    "CUB_IGNORE_DEPRECATED_API": "HIPCUB_IGNORE_DEPRECATED_API",
}
_SHIELD = "WAVEPRIM_SHIELDED_"


def _launches(code: str) -> Iterator[Edit]:
    """Some editors write `k << <1, 1 >> > ()`, which only nvcc takes."""
    gap = r"[\s\\]*"
    launch = rf"(?<=[\w>)\]])\s*(<{gap}<{gap}<)(?:[^;{{}}]|\{{[^;{{}}]*\}})*?(>{gap}>{gap}>){gap}\("
    for match in re.finditer(launch, code):
        if not code.endswith("operator", 0, match.start()):
            for group in (1, 2):
                # The brackets close up, and any line breaks among them stay.
                breaks = re.findall(r"\\?\n", match[group])
                yield Edit(*match.span(group), match[group][0] * 3 + "".join(breaks))


def _vectors_of_one(code: str) -> Iterator[Edit]:
    """HIP refuses `float1 x = {y};`, and takes it without the `=`. In a macro, so may any type."""
    definition = r"\s+\w+\s*(=)\s*\{(?:[^,{}();]|\([^{};]*?\))+\}\s*;"
    vector = r"\b(?:u?(?:char|short|int|long|longlong)|float|double)1"
    places = {match.span(1) for match in re.finditer(vector + definition, code)}
    for macro in re.finditer(r"#[ \t]*define[ \t]+\w+\(([\w ,]+)\)(?:\\\n|[^\n])*", code):
        parameters = "|".join(re.findall(r"\w+", macro[1]))
        pattern = re.compile(rf"\b(?:{parameters}){definition}")
        places.update(match.span(1) for match in pattern.finditer(code, *macro.span()))
    return (Edit(start, end, " ") for start, end in places)


def _names(code: str, facade: Facade) -> Iterator[Edit]:
    for match in re.finditer(r"\bCUB_((?:LOG_)?WARP_THREADS)\s*\([^()\n]*\)|\b\w+", code):
        word = match[0]
        if match[1]:
            yield Edit(*match.span(), f"HIPCUB_{match[1]}")
        elif word in _NAMES:
            yield Edit(*match.span(), _NAMES[word])
        elif word.startswith("CUB_") and word not in facade.macros and (
            f"HIP{word}" in facade.macros
        ):
            yield Edit(*match.span(), f"HIP{word}")

    namespace = r"\bnamespace\s+(?:\w+\s*=\s*)?(?:::\s*)?(cub)\s*[{;]|\b(cub)(?=\s+::|::\s)"
    for match in re.finditer(namespace, code):
        yield Edit(*match.span(match.lastindex or 0), "hipcub")


class Mender:
    """Mends one file before hipify-perl runs, and hides from that what it must not touch."""

    def __init__(self, facade: Facade, is_own: Callable[[str], bool]) -> None:
        self._facade = facade
        self._is_own = is_own
        self._shielded: list[str] = []

    def before(self, content: bytes) -> bytes:
        """Every line keeps its number."""
        code = code_of(content)
        edits = [*_launches(code), *_vectors_of_one(code), *_names(code, self._facade)]
        for match in includes_in(code):
            edits = [edit for edit in edits if not match.start() <= edit.start < match.end()]
            name = ported_name(match[1], self._is_own(match[1]))
            if name is not None:
                edits.append(Edit(*match.span(1), self._shield(name)))
        for match in re.finditer(r"\busing\s+namespace\s+(cub\w+)", code):
            edits.append(Edit(*match.span(1), self._shield(match[1])))
        return edited(content, edits)

    def after(self, ported: bytes) -> bytes:
        return re.sub(
            rf"{_SHIELD}(\d+)".encode(),
            lambda match: self._shielded[int(match[1])].encode("latin-1"),
            ported,
        )

    def _shield(self, text: str) -> str:
        self._shielded.append(text)
        return f"{_SHIELD}{len(self._shielded) - 1}"


def _facade_headers(code: str, included: set[str], facade: Facade) -> set[str]:
    """The headers of the facade's names that a file uses, and that its includes do not bring."""
    brought = facade.brought_by(included)
    names = re.findall(r"\bhipcub\s*::\s*(\w+)", code)
    if re.search(r"\busing\s+namespace\s+hipcub\b", code):
        names += re.findall(r"(?<![\w:.>])[A-Z]\w*", code)
    homes = [facade.homes_of(name) for name in set(names)]
    return {min(home) for home in homes if brought and home and not home & brought}


def with_missing_includes(ported: bytes, facade: Facade, is_cuda_unit: bool) -> bytes:
    """CUB's headers bring each other, and parts of libcu++ and Thrust. nvcc brings the runtime."""
    code = code_of(ported)
    includes = list(includes_in(code))
    included = {found[1] for found in includes}
    missing = {header for _, _, header in uses_in(code) if header} - included
    missing |= _facade_headers(code, included | missing, facade)
    cubs = [found.start() for found in includes if re.match(r"(hip)?cub/", found[1])]
    if is_cuda_unit and not cubs and "hip/hip_runtime.h" not in included:
        missing.add("hip/hip_runtime.h")
    # They follow any macro that must come before CUB, in each branch of an `#if` that has it.
    branch = re.compile(r"#[ \t]*(?:el|endif)")
    places = cubs[:1] + [at for last, at in zip(cubs, cubs[1:]) if branch.search(code, last, at)]
    # Only a comment can come before a directive on its line, and it may have begun on another.
    places = [code.index("#", place) for place in places]
    lines = "".join(f"#include <{header}>\n" for header in sorted(missing))
    return edited(ported, [Edit(place, place, lines) for place in places or [0]])
