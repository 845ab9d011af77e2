"""Fails unless the manual's links, paths and names exist, and a test runs each of its examples.

    check_pages.py [ROOT]
"""

import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[2]).resolve()
FOLDERS = [".ci", "benchmark", "cmake", "examples", "hipify", "library", "scripts", "simulator",
           "test"]
# Tests build and run all of these, so an example may quote them instead of being included.
QUOTABLE = ["examples", "test/project/consumer", "simulator"]
# This check and its test spell names that must not count as the tree's.
OWN_FILES = ["check_pages.py", "pages.sh"]
# No file spells these: they are other projects' headers and instructions, and tests whose names
# CMake joins from parts.
UNSPELLED = {"dlpack/dlpack.h", "rocprim.hpp", "ds_bpermute", "ds_swizzle", "v_dot2c",
             "device_launch_parameters.h", "cuda_bf16.h", "helper_cuda.h", "backend/cuda.h",
             "cooperative_groups/reduce.h",
             "counts_slow", "peer_cases", "peer_hipcub", "peer_sorts", "tensor_reduce_operations"}

EXAMPLE = re.compile(r"^( *)```(cpp|c|cmake)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
FENCED = re.compile(r"```.*?```", re.DOTALL)
COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
SNAKE_CASE = re.compile(r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b")
QUALIFIED = re.compile(r"\b(?:wp|detail|platform|op)::((?:\w+::)*\w+)")


def squeezed(text):
    return " ".join(text.split())


def files_in(folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


def text_of(folders):
    return "".join(path.read_text() for path in files_in(folders)
                   if path.suffix in (".c", ".cpp", ".txt"))


def words_in(folders):
    """The words of the files and of their names. One that only a C++ comment has is left out."""
    words = set()
    for path in files_in(folders):
        if path.name not in OWN_FILES:
            text = path.read_text(errors="replace")
            if path.suffix in (".c", ".cpp", ".h", ".hpp"):
                text = COMMENT.sub("", text)
            words.update(re.findall(r"\w+", f"{text} {path.relative_to(ROOT)}"))
    return words


def untested_examples(page, quotable, tests):
    number = 0
    for indent, language, code in EXAMPLE.findall(page.read_text()):
        is_cut_out = language == "cpp" and not indent
        number += is_cut_out
        is_included = is_cut_out and f'#include "{page.stem}_{number}.inc"' in tests
        # A CMake example may leave out the lines between those that it quotes.
        quotes = code.splitlines() if language == "cmake" else [code]
        if not is_included and any(squeezed(quote) not in quotable for quote in quotes):
            yield f"no test runs this example:\n{textwrap.indent(code, '    ')}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", page.read_text()))
    return re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose)


def broken_links(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        if not target.exists() or anchor and anchor not in anchors(target):
            yield f"the link to {path}#{anchor} leads nowhere"


def code_spans(page):
    """What stands in backticks, but not in a table's column that is headed by a peer's name."""
    kept, heading = [], []
    for line in FENCED.sub("", page.read_text()).splitlines():
        if line.startswith("|"):
            cells = re.split(r"(?<!\\)\|", line)
            heading = heading or cells
            kept += [cell for cell, title in zip(cells, heading)
                     if not re.match(r" (CUB|rocPRIM|Thrust)\b", title)]
        else:
            kept.append(line)
            heading = []
    return re.findall(r"`([^`]*)`", "\n".join(kept))


def missing_paths(page, paths):
    """A page may leave out the first folders of a path, as in `engine/scan/scan.hpp`."""
    for span in code_spans(page):
        for path in re.findall(r"[\w.-][\w./-]*", span):
            is_header = path.endswith((".h", ".hpp"))
            is_ours = "/" in path and path.split("/")[0] in FOLDERS + ["docs", "engine", "tensor"]
            if (is_header or is_ours) and path not in UNSPELLED and f"/{path}" not in paths:
                yield f"there is no {path}"


def missing_names(page, words, library_words):
    for span in code_spans(page):
        for qualified in QUALIFIED.findall(span):
            if not library_words.issuperset(qualified.split("::")):
                yield f"the library has no {qualified}"
        # A page names a call's arguments as it likes, and leaves out the C functions' prefix.
        for name in SNAKE_CASE.findall(re.sub(r"\(.*\)", "", span, flags=re.DOTALL)):
            if words.isdisjoint([name, f"waveprim_{name}"]) and name not in UNSPELLED:
                yield f"nothing in the tree is named {name}"


def path_endings():
    """Every file and folder, from each slash of its path on."""
    endings = set()
    for file in files_in(FOLDERS + ["docs"]):
        for path in [file.relative_to(ROOT), *file.relative_to(ROOT).parents]:
            for first in range(len(path.parts)):
                ending = "/" + "/".join(path.parts[first:])
                endings.update([ending, ending + "/"])
    return endings


def main():
    quotable, tests = squeezed(text_of(QUOTABLE)), text_of(["test/manual"])
    paths, words, library_words = path_endings(), words_in(FOLDERS), words_in(["library"])
    contents, pages = ROOT / "docs/README.md", sorted(ROOT.glob("docs/*/*.md"))
    problems = [
        f"{page.relative_to(ROOT)}: {problem}"
        for page in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", contents, *pages]
        for problem in [*untested_examples(page, quotable, tests), *broken_links(page),
                        *missing_paths(page, paths), *missing_names(page, words, library_words)]
    ]
    # The changelog names what has gone, so only its links are checked.
    problems += [f"CHANGELOG.md: {problem}" for problem in broken_links(ROOT / "CHANGELOG.md")]

    listed = {contents.parent / path for path, _ in links(contents)}
    problems += [f"docs/README.md leaves out {page.name}" for page in pages if page not in listed]
    # An example is cut out under its page's name, without the folder.
    names = [page.name for page in pages]
    problems += [f"two pages are named {name}" for name in set(names) if names.count(name) > 1]
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
