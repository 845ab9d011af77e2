"""The command line."""
from __future__ import annotations

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import Refusal, files
from .conversion import convert, find_hipify_perl
from .facade import Facade
from .findings import Finding, find
from .text import words_of
from .widths import spell_out_widths


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="waveprim-hipify",
        description="Ports CUDA code to HIP with AMD's hipify-perl, and lists by file and line "
        "what still needs a person. Build the result with waveprim::hipcub.",
        epilog="The exit status is 2 after an error, and with --strict 1 after a finding.",
        allow_abbrev=False,
    )
    parser.add_argument("sources", metavar="SOURCE", nargs="+", type=Path,
                        help="a file or folder; code is ported, and anything else is copied")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("-o", "--output", metavar="DIR", type=Path, help="where the results go")
    where.add_argument("--in-place", action="store_true", help="overwrite the sources")
    parser.add_argument("--force", action="store_true", help="replace files in DIR that differ")
    parser.add_argument("--strict", action="store_true", help="fail if anything needs a person")
    parser.add_argument("--quiet", action="store_true", help="print only the findings")
    parser.add_argument("--hipify-perl", metavar="FILE", help="instead of the one on the PATH")
    return parser.parse_args()


def _port(options: argparse.Namespace) -> int:
    jobs = files.plan(options.sources, options.output)
    hipify_perl = find_hipify_perl(options.hipify_perl)
    facade = Facade()
    cuda_names = words_of(Path(hipify_perl).read_text("latin-1"))  # It lists all that CUDA has.

    def port_one(job: files.Job) -> tuple[bytes | None, list[Finding]]:
        if job.leaves_tree:
            return None, [Finding(1, "link", "not ported: this link leads out of the folder")]
        if not job.is_code:
            return None, []
        content = job.source.read_bytes()
        if b"\0" in content:
            return None, [Finding(1, "encoding", "not ported: save it as UTF-8, not UTF-16")]
        result = convert(hipify_perl, job.source, spell_out_widths(job.source, content))
        return result, find(result if options.in_place else content, result, facade, cuda_names)

    # Nothing is written until every file is ported and has a place.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = dict(zip(jobs, pool.map(port_one, jobs)))
    pending = [job for job in jobs if not files.is_written(job, outcomes[job][0])]
    for job in pending:
        if job.target.is_dir() and not job.target.is_symlink():
            raise Refusal(f"{job.target} is a folder, where {job.source} would go")
        if os.path.lexists(job.target) and not (options.in_place or options.force):
            raise Refusal(f"{job.target} exists and differs, perhaps by an edit: see --force")
    for job in pending:
        files.write(job, outcomes[job][0])

    report = [
        f"{job.source}:{finding.line}: warning: {finding.message} [{finding.kind}]\n"
        for job, (_, findings) in outcomes.items()
        for finding in findings
    ]
    sys.stdout.buffer.write(os.fsencode("".join(report)))  # A path need not be UTF-8 either.
    sys.stdout.flush()
    if not options.quiet:
        ported = sum(result is not None for result, _ in outcomes.values())
        print(f"Files ported: {ported}. Places that need a person: {len(report)}.", file=sys.stderr)
    return 1 if report and options.strict else 0


def main() -> int:
    try:
        return _port(_arguments())
    except (Refusal, OSError) as error:
        print(f"waveprim-hipify: {error}", file=sys.stderr)
        return 2
