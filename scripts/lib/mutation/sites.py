"""Finds the barriers and atomics, and writes headers in which each can be switched off."""

import collections
import dataclasses
import pathlib
import re
import shutil

ROOT = pathlib.Path(__file__).resolve().parents[3]
LIBRARY = ROOT / "library/include/waveprim"

# A call has a qualifier or an object before its name, which a definition lacks.
CALL = re.compile(
    r"(?P<barrier>(?:\w+::)+\w+_barrier|(?:\w+::)*\w+(?:<[^<>]*>)?(?:\{\})?(?:\.|::)barrier)\("
    r"|(?:detail::)?platform::(?P<atomic>\w+_(?:relaxed|shared)(?:<\w+>)?)\("
)
FUNCTION = re.compile(r"WAVEPRIM_DEVICE[^(;]*?(\w+|operator\(\))\(")


@dataclasses.dataclass(frozen=True)
class Site:
    number: int
    name: str  # Holds no line number, so that it outlasts edits.
    header: str
    line: int
    span: tuple[int, int]
    replacement: str
    among_lanes: bool


def end_of_call(text: str, start: int) -> int:
    """Where the call ends whose arguments begin at `start`."""
    depth = 1
    while depth > 0:
        depth += {"(": 1, ")": -1}.get(text[start], 0)
        start += 1
    return start


def find_sites() -> list[Site]:
    sites: list[Site] = []
    seen: collections.Counter[str] = collections.Counter()
    for path in sorted(LIBRARY.rglob("*.hpp")):
        if path.parent.name == "platform":
            continue  # It defines the barriers and atomics that the other layers call.
        header, text = str(path.relative_to(LIBRARY)), path.read_text()
        for call in CALL.finditer(text):
            end = end_of_call(text, call.end())
            if call["barrier"]:
                kind = re.split(r"\.|::", call["barrier"])[-1]
                mutant = "void()"
            else:
                kind = call["atomic"].partition("<")[0]
                mutant = f"::mutants::plain::{call['atomic']}({text[call.end():end]}"
            name = f"{header}:{FUNCTION.findall(text, 0, call.start())[-1]}:{kind}"
            seen[name] += 1
            sites.append(
                Site(
                    number=len(sites),
                    name=f"{name}:{seen[name]}",
                    header=header,
                    line=text.count("\n", 0, call.start()) + 1,
                    span=(call.start(), end),
                    replacement=(
                        f"(::mutants::is_alive({len(sites)}) ? {mutant} : {text[call.start():end]})"
                    ),
                    among_lanes=kind == "barrier",
                )
            )
    return sites


def write_mutated_headers(sites: list[Site], folder: pathlib.Path) -> None:
    """Leaves a header alone that is as it should be, so that nothing is built again."""
    wanted: dict[str, str] = {}
    for site in reversed(sites):
        text = wanted.get(site.header) or (LIBRARY / site.header).read_text()
        wanted[site.header] = text[: site.span[0]] + site.replacement + text[site.span[1]:]
    for header, text in wanted.items():
        wanted[header] = f'#include "mutation/mutants.hpp"\n{text}'
    copies = folder / "waveprim"
    present = {str(path.relative_to(copies)) for path in copies.rglob("*.hpp")}
    if present - set(wanted):
        shutil.rmtree(copies)
    for header, text in wanted.items():
        path = copies / header
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
