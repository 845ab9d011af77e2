"""C++ source as text that patterns can search."""
from __future__ import annotations

import re

_COMMENT_OR_LITERAL = re.compile(
    r"""
      (?P<include> ^[ \t]*\#[ \t]*include[ \t]*[<"][^>"\n]*[>"] )
    | (?P<number> \b\d[\w']* )
    | (?P<comment> //(?:\\\r?\n|[^\n])* | /\*.*?\*/ )
    | R"(?P<fence>[^(\s]*)\(.*?\)(?P=fence)"
    | "(?:\\.|[^"\\\n])*"
    | '(?:\\.|[^'\\\n])*'
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def code_of(content: bytes) -> str:
    """Blanks out comments, and fills literals with `~`. Every line keeps its number."""

    def hide(match: re.Match[str]) -> str:
        found = match[0]
        if match["include"] or match["number"]:
            return found
        if match["comment"]:
            return re.sub(r"[^\n]", " ", found)
        return '"' + re.sub(r"[^\n]", "~", found[1:-1]) + '"'

    # Latin-1 takes any bytes, and all that matters here is ASCII.
    return _COMMENT_OR_LITERAL.sub(hide, content.decode("latin-1").lstrip("\xef\xbb\xbf"))


def words_of(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))
