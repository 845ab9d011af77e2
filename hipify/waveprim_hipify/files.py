"""Decides where each file goes, and writes it there without losing anything."""
from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

from . import Refusal
from .includes import included_by
from .text import Layout

_CODE_SUFFIXES = set(
    ".cu .cuh .cuinl .hip .c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .h++ .inl .inc .icc .ipp .tcc "
    ".tpp .txx".split()
)
_REPOSITORY_FOLDERS = {".git", ".hg", ".svn"}


class Job(NamedTuple):
    source: Path
    target: Path
    link: str | None = None  # What the target points to, if it is to be a symbolic link.

    @property
    def has_code_suffix(self) -> bool:
        """A template such as `kernel.cu.in` counts too."""
        name = self.source.with_suffix("") if self.source.suffix == ".in" else self.source
        return name.suffix.lower() in _CODE_SUFFIXES

    @property
    def leaves_tree(self) -> bool:
        return self.link is not None and os.path.isabs(self.link)


class Tree:
    """Files, by the names under which an `#include` could reach them."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_name: dict[str, list[Path]] = {}
        for path in paths:
            self._by_name.setdefault(path.name, []).append(path)

    def find(self, header: str) -> list[Path]:
        parts = tuple(part for part in Path(header).parts if part != "..")
        named = self._by_name.get(Path(header).name, [])
        return [path for path in named if path.absolute().parts[-len(parts):] == parts]

    def include_folders(self, headers: list[str], user: Path) -> list[Path]:
        """The folders in which `headers` are found, those nearest to `user` first."""
        folders = {
            path.absolute().parents[len(Path(header).parts) - 1]
            for header in headers if ".." not in Path(header).parts
            for path in self.find(header)
        }
        return sorted(folders, key=lambda at: (-len(os.path.commonpath([at, user.absolute()])), at))


def code_among(jobs: list[Job]) -> set[Job]:
    """Files with the ending of code, and whatever those include. The rest are only copied."""
    files = {job.source: job for job in jobs if job.link is None}
    tree = Tree(files)
    code: set[Job] = set()
    found = {job for job in files.values() if job.has_code_suffix}
    while found:
        code |= found
        texts = [Layout(job.source.read_bytes()).text for job in found]
        headers = {name for text in texts for name in included_by(text)}
        found = {files[path] for name in headers for path in tree.find(name)} - code
    return code


def real_path(path: Path) -> Path:
    """Unlike `resolve`, it bears a link that leads to itself."""
    return Path(os.path.realpath(path))


def _raise(error: OSError) -> None:
    raise error


def _copied_link(link: Path, tree: Path) -> str:
    """A copy points into its own tree, or else to the same place as the original."""
    place = real_path(link)
    is_inside = real_path(tree) in (place, *place.parents)
    return os.path.relpath(place, real_path(link.parent)) if is_inside else str(place)


def _jobs_in(tree: Path, output: Path | None) -> Iterator[Job]:
    for folder, folders, files in os.walk(tree, onerror=_raise):
        links = [name for name in folders if Path(folder, name).is_symlink()]
        # The output may lie within the tree.
        folders[:] = sorted(
            name for name in set(folders) - _REPOSITORY_FOLDERS - set(links)
            if output is None or real_path(Path(folder, name)) != real_path(output)
        )
        for name in sorted(set(files + links) - _REPOSITORY_FOLDERS):
            source = Path(folder, name)
            target = source if output is None else output / source.relative_to(tree)
            if source.is_symlink():
                yield Job(source, target, _copied_link(source, tree))
            elif source.is_file():
                yield Job(source, target)


def plan(sources: list[Path], output: Path | None) -> list[Job]:
    """Without an output, each file is its own target."""
    if output is not None and os.path.lexists(output) and not output.is_dir():
        raise Refusal(f"-o needs a folder, but {output} is none")
    jobs: list[Job] = []
    for source in sources:
        if source.is_dir():
            jobs.extend(_jobs_in(source, output))
        elif source.is_file():
            target = real_path(source) if output is None else output / source.name
            jobs.append(Job(source, target))
        else:
            raise Refusal(f"{source} is not a file or folder")

    def place(path: Path) -> Path:
        return real_path(path.parent) / path.name

    inputs = {place(job.source) for job in jobs}
    inputs.update(real_path(job.source) for job in jobs if job.link is None)
    claimed: dict[Path, Job] = {}
    for job in jobs:
        if output is not None and place(job.target) in inputs:
            raise Refusal(f"{job.target} is an input: choose another -o, or ask for --in-place")
        first = claimed.setdefault(place(job.target), job)
        if real_path(first.source) != real_path(job.source):
            raise Refusal(f"{first.source} and {job.source} would both become {job.target}")
    return list(claimed.values())


def is_written(job: Job, result: bytes | None) -> bool:
    """Whether the target is already what `write` would make it."""
    if job.link is not None:
        return job.target.is_symlink() and (
            job.target == job.source or os.readlink(job.target) == job.link
        )
    return job.target.is_file() and job.target.read_bytes() == (
        job.source.read_bytes() if result is None else result
    )


def write(job: Job, result: bytes | None) -> None:
    """Replaces the target in one step, by `result` or else by a copy of the source."""
    job.target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=job.target.parent) as folder:
        draft = Path(folder, "draft")
        if job.link is not None:
            draft.symlink_to(job.link)
        elif result is None:
            shutil.copy(job.source, draft)
        else:
            draft.write_bytes(result)
            shutil.copymode(job.source, draft)
        draft.replace(job.target)
