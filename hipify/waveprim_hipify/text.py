"""C++ source as text that patterns can search."""
from __future__ import annotations

import codecs
import re
from typing import Iterable, NamedTuple

_COMMENT_OR_LITERAL = re.compile(
    r"""
      (?P<include> ^[ \t]*\#[ \t]*include[ \t]*[<"][^>"\n]*[>"] )
    | (?P<number> \b\d[\w']* )
    | (?P<comment> //(?:\\\n|[^\n])* | /\*.*?\*/ )
    | R"(?P<fence>[^(\s]*)\(.*?\)(?P=fence)"
    | "(?:\\.|[^"\\\n])*"
    | '(?:\\.|[^'\\\n])*'
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def code_of(content: bytes) -> str:
    """Blanks out comments, and fills literals with `~`. Every character keeps its place."""

    def hide(match: re.Match[str]) -> str:
        found = match[0]
        if match["include"] or match["number"]:
            return found
        if match["comment"]:
            return re.sub(r"[^\n]", " ", found)
        return '"' + re.sub(r"[^\n]", "~", found[1:-1]) + '"'

    # Latin-1 takes any bytes, and all that matters here is ASCII.
    return _COMMENT_OR_LITERAL.sub(hide, content.decode("latin-1"))


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(content: bytes, edits: Iterable[Edit]) -> bytes:
    for start, end, text in sorted(edits, reverse=True):
        content = content[:start] + text.encode("latin-1") + content[end:]
    return content


class Layout:
    """A file's byte order mark and line ends, which porting sets aside and then restores."""

    def __init__(self, content: bytes) -> None:
        self._mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self._ends = re.findall(rb"\r\n?|\n", content)
        self.text = re.sub(rb"\r\n?", b"\n", content[len(self._mark):])

    def restored(self, text: bytes) -> bytes:
        """Lines that were added count as the first, and end as that does."""
        *lines, last = text.split(b"\n")
        ends = (self._ends[:1] or [b"\n"]) * (len(lines) - len(self._ends)) + self._ends
        return self._mark + b"".join(line + end for line, end in zip(lines, ends)) + last


def words_of(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))
