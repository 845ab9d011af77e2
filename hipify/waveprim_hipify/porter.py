"""Takes one file through every step of porting."""
from __future__ import annotations

from pathlib import Path

from .conversion import convert
from .facade import Facade
from .files import Job, Tree, code_among
from .findings import Finding, find
from .mends import Mender, with_missing_includes
from .text import Layout, words_of
from .widths import spell_out_widths


class Porter:
    def __init__(self, jobs: list[Job], hipify_perl: str, in_place: bool) -> None:
        self._in_place = in_place
        self._hipify_perl = hipify_perl
        self._cuda_names = words_of(Path(hipify_perl).read_text("latin-1"))  # It lists them all.
        self._facade = Facade()
        self._code = code_among(jobs)
        self._tree = Tree(job.source for job in jobs)

    def port(self, job: Job) -> tuple[bytes | None, list[Finding]]:
        """The ported file, or None if it is only copied. Findings have the source's lines."""
        if job.leaves_tree:
            return None, [Finding(1, "link", "not ported: this link leads out of the folder")]
        if job.link is not None and not job.source.exists():
            return None, [Finding(1, "link", "this link leads nowhere, or to itself")]
        if job not in self._code:
            return None, []
        layout = Layout(job.source.read_bytes())
        if b"\0" in layout.text:
            return None, [Finding(1, "encoding", "not ported: save it as UTF-8, not UTF-16")]

        def is_own(header: str) -> bool:
            """A copy of CUB or Thrust in the program's tree still gives way to the facade."""
            if header.startswith(("cub/", "thrust/")):
                return False
            # Programs have files of their own with the names of CUDA's, such as `backend/cuda.h`.
            is_cudas = header in ("cuda.h", "cuda_runtime.h", "cuda_fp16.h", "cuda_bf16.h")
            is_neighbour = (job.source.parent / header).is_file()
            is_quoted = f'"{header}"'.encode("latin-1") in layout.text
            return (is_neighbour and is_quoted) or (not is_cudas and bool(self._tree.find(header)))

        mender = Mender(self._facade, is_own)
        mended = mender.before(spell_out_widths(job.source, layout.text))
        ported = mender.after(convert(self._hipify_perl, job.source, mended))
        result = with_missing_includes(ported, self._facade, ".cu" in job.source.suffixes)

        searched = result if self._in_place else ported
        added = 0 if self._in_place else ported.count(b"\n") - mended.count(b"\n")
        findings = find(searched, self._facade, self._cuda_names, is_own)
        return layout.restored(result), [one._replace(line=one.line - added) for one in findings]
