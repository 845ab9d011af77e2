"""Which of CUB's names the facade has, read from its headers."""
from __future__ import annotations

import re

from . import HOME
from .text import code_of, words_of

_INCLUDE = HOME / "include"

# What is declared at the left margin, which the formatter keeps for a namespace's own names.
_DECLARATION = re.compile(
    r"^(?:(?:struct|class|enum class|enum|using|namespace) (\w+)|\w[^(;\n]*?\b(\w+)\(|(\w+)\()",
    re.MULTILINE,
)

# What CUB 3 or hipCUB 4 keep in `detail`, and programs call all the same.
_PUBLIC_DETAILS = {"AliasTemporaries", "radix", "ThreadScanExclusive", "ThreadScanInclusive"}


def _twin(header: str) -> str:
    """A `cub/` header includes the facade's header first."""
    path = _INCLUDE / header
    if header.startswith("cub/") and path.is_file():
        return str(re.findall(r'#include "([^"]+)"', path.read_text())[0])
    return header


class Facade:
    def __init__(self) -> None:
        self._headers = {
            path.relative_to(_INCLUDE).as_posix(): code_of(path.read_bytes())
            for path in (_INCLUDE / "hipcub").rglob("*.hpp")
        }
        self._homes: dict[str, set[str]] = {}
        self.macros: set[str] = set()
        for header, code in self._headers.items():
            self.macros.update(re.findall(r"^#define (\w+)", code, re.MULTILINE))
            public = re.sub(r"^namespace detail[:\w]* \{.*?^\} *$", "", code, flags=re.M | re.S)
            names = ["".join(parts) for parts in _DECLARATION.findall(public)]
            for body in re.findall(r"^enum [^{]*\{([^}]*)", public, re.MULTILINE):
                names.extend(words_of(body))
            for name in names:
                self._homes.setdefault(name, set()).add(header)
        self._members = {header: self._words_from(header) for header in self._headers}

    @staticmethod
    def has_header(path: str) -> bool:
        """A header that only says why it is left out does not count."""
        twin = _INCLUDE / _twin(path)
        is_left_out = twin.is_file() and twin.read_bytes().startswith(b"#error")
        return (_INCLUDE / path).is_file() and not is_left_out

    def homes_of(self, name: str) -> set[str]:
        """The headers that declare a name."""
        return self._homes.get(name, set())

    def brought_by(self, headers: set[str]) -> set[str]:
        """The facade's headers that these are or include."""
        brought: set[str] = set()
        found = {_twin(header) for header in headers} & self._headers.keys()
        while found:
            brought |= found
            code = "".join(self._headers[header] for header in found)
            found = set(re.findall(r'#include "(hipcub/[^"]+)"', code)) - brought
        return brought

    def has(self, name: str, member: str | None = None) -> bool:
        """A member counts if the class's header names it, or one of ours that it includes."""
        homes = self.homes_of(name)
        if name == "detail":
            return member in _PUBLIC_DETAILS
        return any(member is None or member in self._members[home] for home in homes)

    def _words_from(self, header: str) -> set[str]:
        code = self._headers[header]
        included = re.findall(r'#include "(hipcub/detail/[^"]+)"', code)
        return words_of(code).union(*map(self._words_from, included))
