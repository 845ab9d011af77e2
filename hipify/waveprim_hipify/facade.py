"""Which of CUB's names the facade has, read from its headers."""
from __future__ import annotations

import re

from . import HOME
from .text import code_of, words_of

_INCLUDE = HOME / "include"

# What is declared at the left margin, which the formatter keeps for a namespace's own names.
_DECLARATION = re.compile(
    r"^(?:(?:struct|class|enum|using|namespace) (\w+)|\w[^(;\n]*?\b(\w+)\(|(\w+)\()", re.MULTILINE
)


class Facade:
    def __init__(self) -> None:
        self._headers = {
            path.relative_to(_INCLUDE).as_posix(): code_of(path.read_bytes())
            for path in (_INCLUDE / "hipcub").rglob("*.hpp")
        }
        self._homes: dict[str, str] = {}
        self.macros: set[str] = set()
        for header, code in self._headers.items():
            self.macros.update(re.findall(r"^#define (\w+)", code, re.MULTILINE))
            public = re.sub(r"^namespace detail \{.*?^\} +$", "", code, flags=re.M | re.S)
            names = ["".join(parts) for parts in _DECLARATION.findall(public)]
            for body in re.findall(r"^enum [^{]*\{([^}]*)", public, re.MULTILINE):
                names.extend(words_of(body))
            self._homes.update(dict.fromkeys(names, header))
        self._members = {header: self._words_from(header) for header in self._headers}

    @staticmethod
    def has_header(path: str) -> bool:
        return path == "cub/cub.cuh" or (_INCLUDE / path).is_file()

    def has(self, name: str, member: str | None = None) -> bool:
        """A member counts if the class's header names it, or one of ours that it includes."""
        if name not in self._homes:
            return False
        return member is None or member in self._members[self._homes[name]]

    def _words_from(self, header: str) -> set[str]:
        code = self._headers[header]
        included = re.findall(r'#include "(hipcub/detail/[^"]+)"', code)
        return words_of(code).union(*map(self._words_from, included))
