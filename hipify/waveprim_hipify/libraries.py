"""The names of libcu++ and Thrust that the facade has stand-ins for."""
from __future__ import annotations

import re
from typing import Iterator

from .includes import LIBCUDACXX, THRUST_ITERATORS

_ITERATORS = r"(make_)?(constant|counting|discard|transform)_iterator"
# `cuda::std` stands on the C++17 library, of which these parts are missing or run on the host only.
_BEYOND_CPP17 = (
    r"atomic\w*|barrier|bit_\w+(?<!_and)(?<!_or)(?<!_xor)(?<!_not)|bitset|chrono|complex"
    r"|count[lr]_\w+|d?extents|expected|latch|(md)?span|optional|popcount|ranges"
    r"|remove_cvref\w*|variant"
    r"|cmp_\w+|exchange|is_constant_evaluated|type_identity\w*"
)
_STAND_INS = {
    LIBCUDACXX: rf"cuda::(std::(?!({_BEYOND_CPP17})$)\w+|std|m(ax|in)imum|ceil_div|round_(up|down)"
                rf"|{_ITERATORS})|NV_IF_(ELSE_)?TARGET",
    THRUST_ITERATORS: rf"thrust::(use_default|{_ITERATORS})",
}

# A program's own `app::cuda` is not libcu++.
_USE = re.compile(r"(?<!\w::)\b(?:(?:cuda(?:\s*::\s*std)?|thrust)\s*::\s*\w+|NV_IF_\w*TARGET)")


def uses_in(code: str) -> Iterator[tuple[int, str, str | None]]:
    """Each use of either library: its place, its name, and any header that stands in."""
    for match in _USE.finditer(code):
        name = "".join(match[0].split())
        headers = [header for header, names in _STAND_INS.items() if re.fullmatch(names, name)]
        yield match.start(), name, headers[0] if headers else None
