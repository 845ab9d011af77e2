"""Decides where each file goes, and writes it there without losing anything."""
from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path
from typing import Iterator, NamedTuple

from . import Refusal

_SOURCE_SUFFIXES = set(".cu .cuh .c .cc .cpp .cxx .h .hh .hpp .hxx .inl .inc .ipp .tpp".split())
_REPOSITORY_FOLDERS = {".git", ".hg", ".svn"}


class Job(NamedTuple):
    source: Path
    target: Path
    link: str | None = None  # What the target points to, if it is to be a symbolic link.

    @property
    def is_code(self) -> bool:
        """Anything else is only copied."""
        return self.link is None and self.source.suffix.lower() in _SOURCE_SUFFIXES

    @property
    def leaves_tree(self) -> bool:
        return self.link is not None and os.path.isabs(self.link)


def _raise(error: OSError) -> None:
    raise error


def _copied_link(link: Path, tree: Path) -> str:
    """A copy points into its own tree, or else to the same place as the original."""
    place = os.path.realpath(link)
    is_inside = tree.resolve() in (Path(place), *Path(place).parents)
    return os.path.relpath(place, link.parent.resolve()) if is_inside else place


def _jobs_in(tree: Path, output: Path | None) -> Iterator[Job]:
    for folder, folders, files in os.walk(tree, onerror=_raise):
        links = [name for name in folders if Path(folder, name).is_symlink()]
        # The output may lie within the tree.
        folders[:] = sorted(
            name for name in set(folders) - _REPOSITORY_FOLDERS - set(links)
            if output is None or Path(folder, name).resolve() != output.resolve()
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
    if output is not None and output.exists() and not output.is_dir():
        raise Refusal(f"-o needs a folder, but {output} is a file")
    jobs: list[Job] = []
    for source in sources:
        if source.is_dir():
            jobs.extend(_jobs_in(source, output))
        elif source.is_file():
            target = source.resolve() if output is None else output / source.name
            jobs.append(Job(source, target))
        else:
            raise Refusal(f"{source} is not a file or folder")

    def place(path: Path) -> Path:
        return path.parent.resolve() / path.name

    inputs = {place(job.source) for job in jobs}
    inputs.update(job.source.resolve() for job in jobs if job.link is None)
    claimed: dict[Path, Job] = {}
    for job in jobs:
        if output is not None and place(job.target) in inputs:
            raise Refusal(f"{job.target} is an input: choose another -o, or ask for --in-place")
        first = claimed.setdefault(place(job.target), job)
        if first.source.resolve() != job.source.resolve():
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
