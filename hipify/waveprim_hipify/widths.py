"""Spells out the width of CUB's warp classes. Their default is 32 lanes, and hipCUB's may be 64."""
from __future__ import annotations

import re
from pathlib import Path

from . import Refusal
from .text import Edit, code_of, edited

# For each class, how many template arguments come before the width.
_BEFORE_WIDTH = {
    "WarpReduce": 1, "WarpScan": 1, "WarpExchange": 2, "WarpMergeSort": 2,
    "WarpLoad": 3, "WarpStore": 3,
}
# The one among those that has a default too.
_ALGORITHMS = {"WarpLoad": "cub::WARP_LOAD_DIRECT", "WarpStore": "cub::WARP_STORE_DIRECT"}

_CLASS = re.compile(rf"(?:(\b\w+\s*)?(::)\s*)?\b({'|'.join(_BEFORE_WIDTH)})\b\s*(<)?")
# These follow the hardware once they are ported, and would disagree with a warp of 32 lanes.
_WAVE_NAME = re.compile(
    r"\b(?:warpSize|__lane_id|(?:HIP)?CUB_\w*WARP_THREADS)\b"
    r"|\b(?:LaneId|WarpId|LaneMask\w\w)(?=\s*\()"
)
_TOKEN = re.compile(r"<<|<=|->|\.\.\.|\w+|\S")


def _template_arguments(code: str, start: int) -> tuple[int, int] | None:
    """How many arguments follow the `<` that ends at `start`, and where the last one ends."""
    count, end = 1, start
    brackets = ["<"]
    for match in _TOKEN.finditer(code, start):
        token = match[0]
        if token in (";", "#") or (token in ("...", "__VA_ARGS__") and len(brackets) == 1):
            return None
        # Within other brackets, < and > compare.
        if token in ("(", "[", "{") or (token == "<" and brackets[-1] == "<"):
            brackets.append(token)
        elif token in (")", "]", "}"):
            if brackets.pop() == "<":
                return None
        elif token == ">" and brackets[-1] == "<":
            brackets.pop()
            if not brackets:
                return count, end
        elif token == "," and len(brackets) == 1:
            count += 1
        if token != "\\":
            end = match.end()
    return None


class _Source:
    def __init__(self, path: Path, code: str) -> None:
        self._path = path
        self._code = code
        self._scopes = {"cub", "CUB_NS_QUALIFIER"}.union(
            re.findall(r"\bnamespace\s+(\w+)\s*=[\w\s:]*\bcub\s*;", code)
        )

    def insertion(self, use: re.Match[str]) -> Edit | None:
        """What to add for one mention of a class's name."""
        scope, is_qualified, name, has_arguments = use.groups()
        if is_qualified and (scope or "").strip() not in self._scopes:
            return None
        if not has_arguments:
            if is_qualified and not self._imports(name):
                raise self._refusal(use, "it has no template arguments here")
            return None
        if not is_qualified and self._has(rf"\b(?:struct|class)\s+{name}\b|\b{name}\s*="):
            return None

        arguments = _template_arguments(self._code, use.end())
        if arguments is not None and arguments[0] > _BEFORE_WIDTH[name]:
            return None
        if not is_qualified and not self._imports(name) and not self._imports_namespace("cub"):
            # A header may have brought CUB's names in. Its classes all have a TempStorage.
            is_call = arguments is not None and re.match(r"\s*>\s*\(", self._code[arguments[1]:])
            if is_call or not self._has(r"\bTempStorage\b") or self._imports_namespace("hipcub"):
                return None
            raise self._refusal(use, "without cub:: it may be another class")
        if arguments is None:
            raise self._refusal(use, "its template arguments cannot be counted")
        wave_name = _WAVE_NAME.search(self._code)
        if wave_name:
            raise self._refusal(use, f"line {self._line(wave_name.start())} uses {wave_name[0]}")

        count, end = arguments
        lacks_algorithm = name in _ALGORITHMS and count < _BEFORE_WIDTH[name]
        return Edit(end, end, f", {_ALGORITHMS[name]}, 32" if lacks_algorithm else ", 32")

    def _has(self, pattern: str) -> bool:
        return re.search(pattern, self._code) is not None

    def _imports(self, name: str) -> bool:
        return self._has(rf"\busing\s+[\w:]*\bcub\s*::\s*{name}\s*;")

    def _imports_namespace(self, name: str) -> bool:
        return self._has(rf"\busing\s+namespace\s+[\w:]*\b{name}\s*;")

    def _line(self, place: int) -> int:
        return self._code.count("\n", 0, place) + 1

    def _refusal(self, use: re.Match[str], reason: str) -> Refusal:
        return Refusal(
            f"{self._path}:{self._line(use.start(3))}: cannot tell how many lanes {use[3]} should "
            f"have, since {reason}. Give it a width: 32, or CUB_PTX_WARP_THREADS for the whole "
            "wave, which may have 64"
        )


def spell_out_widths(path: Path, content: bytes) -> bytes:
    """Every line keeps its number."""
    code = code_of(content)
    source = _Source(path, code)
    return edited(content, filter(None, map(source.insertion, _CLASS.finditer(code))))
