"""Compiles the ported files, and turns the compiler's errors into a list."""
from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import HOME, Refusal
from .files import Job, Tree, real_path
from .includes import included_by

_UNIT_SUFFIXES = {".cu", ".hip", ".cc", ".cpp", ".cxx", ".c++"}
_ERRORS_SHOWN = 5  # For each file. Later ones tend to follow from these.

# clang writes `file:line:column:`, and nvcc `file(line):`, or `at line N of file` in a trace.
_ERROR = re.compile(r"\b(?:fatal |catastrophic )?error\b(?: #[-\w]+)?\s*: (.*)")
_PLACE = re.compile(
    r"^(?:In file included from )?(?P<file>.+?)[:(](?P<line>\d+)(?::|\):)"
    r"|at line (?P<trace_line>\d+) of (?P<trace_file>.+?)\s*$"
)


def find_compiler(given: str | None) -> list[str]:
    """The command that compiles a file as HIP on the facade."""
    for_nvidia = os.environ.get("HIP_PLATFORM") == "nvidia"
    try:
        words = shlex.split(given or "") or ["nvcc" if for_nvidia else "hipcc"]
    except ValueError as error:
        raise Refusal(f"--compiler {given}: {error}") from error
    folders = [*os.get_exec_path(), os.environ.get("ROCM_PATH", "/opt/rocm") + "/bin"]
    program = shutil.which(words[0], path=os.pathsep.join(folders))
    if program is None:
        raise Refusal(f"--check needs {words[0]}, which is not on the PATH: see --compiler")

    # The library's headers lie beside the facade in a checkout, and in the prefix once installed.
    libraries = (HOME.parent / "library/include", HOME / "../../../include")
    options = [f"-I{HOME / 'include'}"]
    options += [f"-I{at}" for at in libraries if (at / "waveprim").is_dir()]
    if Path(program).name == "nvcc":
        options += ["-x", "cu", "--extended-lambda", f"-I{HOME / 'mapping'}"]
    elif not for_nvidia:
        has_target = any(word.startswith("--offload-arch") for word in words)
        options += ["-x", "hip", *([] if has_target else ["--offload-arch=gfx90a"])]
    if not any(word.startswith(("-std", "--std")) for word in words):
        options.append("-std=c++17")
    return [program, *words[1:], *options]


def _errors_in(output: str, unit: Path, ported: set[Path]) -> list[str]:
    """An error in a header of ours or the system's is put at the program's line that led to it."""
    errors: list[tuple[str, list[str]]] = []
    includers: list[str] = []
    for line in output.splitlines():
        error, place = _ERROR.search(line), _PLACE.search(line)
        if error:
            errors.append((error[1], []))
        if place:
            file = place["file"] or place["trace_file"]
            if real_path(Path(file)) in ported:
                where = f"{os.path.relpath(file)}:{place['line'] or place['trace_line']}"
                is_includer = line.startswith("In file") or not errors
                (includers if is_includer else errors[-1][1]).append(where)
    fallback = includers[-1] if includers else f"{unit}:1"
    lines = [f"{places[0] if places else fallback}: error: {message}" for message, places in errors]
    return lines[:_ERRORS_SHOWN] or [f"{unit}:1: error: {output.strip() or 'the compiler failed'}"]


def check(compiler: list[str], jobs: list[Job]) -> tuple[int, list[str]]:
    """How many of these ported files were compiled, and a line for each error."""
    tree = Tree(job.target for job in jobs)
    headers = sorted({name for job in jobs for name in included_by(job.target.read_bytes())})
    included = {path for name in headers for path in tree.find(name)}
    programs = [job for job in jobs if job.target.suffix != ".in"]
    roots = [job for job in programs if job.target not in included]
    units = [job for job in roots if job.target.suffix.lower() in _UNIT_SUFFIXES]
    units = units or roots or programs
    ported = {real_path(job.target) for job in jobs}

    def compile_one(job: Job) -> list[str]:
        # The source's folder has any neighbours that were not ported.
        folders = [*tree.include_folders(headers, job.target), job.source.parent]
        # hipcc hands its arguments to a shell, so it gets plain names for them all.
        with tempfile.TemporaryDirectory() as work:
            links = [Path(work, str(number)) for number, _ in enumerate(folders)]
            for link, folder in zip(links, folders):
                link.symlink_to(folder.absolute())
            main = Path(work, "main.cu")
            main.write_bytes(b'#include "%s"\n' % os.fsencode(job.target.absolute()))
            run = subprocess.run(
                [*compiler, *(f"-I{link}" for link in links),
                 "-w", "-c", str(main), "-o", f"{main}.o"],
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                check=False,
            )
            output = os.fsdecode(run.stdout)
            for link, folder in zip(links, folders):
                output = output.replace(f"{link}/", f"{folder}/")
        return _errors_in(output, job.target, ported) if run.returncode != 0 else []

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = [line for lines in pool.map(compile_one, units) for line in lines]
    return len(units), [f"{line} [compile]" for line in dict.fromkeys(errors)]
