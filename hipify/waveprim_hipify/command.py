"""The command line."""
from __future__ import annotations

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import Refusal, files
from .check import check, find_compiler
from .conversion import find_hipify_perl
from .porter import Porter


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="waveprim-hipify",
        description="Ports CUDA code to HIP with AMD's hipify-perl, and lists by file and line "
        "what still needs a person. Build the result with waveprim::hipcub.",
        epilog="The exit status is 2 after an error. It is 1 if --check finds a file that does not "
        "compile, or --strict any finding.",
        allow_abbrev=False,
    )
    parser.add_argument("sources", metavar="SOURCE", nargs="+", type=Path,
                        help="a file or folder; code is ported, and anything else is copied")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("-o", "--output", metavar="DIR", type=Path, help="where the results go")
    where.add_argument("--in-place", action="store_true", help="overwrite the sources")
    parser.add_argument("--force", action="store_true", help="replace files in DIR that differ")
    parser.add_argument("--strict", action="store_true", help="fail if anything needs a person")
    parser.add_argument("--check", action="store_true",
                        help="compile the results, and list what fails")
    parser.add_argument("--compiler", metavar="COMMAND",
                        help="what --check runs, with any options, such as 'hipcc -DNDEBUG'")
    parser.add_argument("--quiet", action="store_true", help="print only the findings")
    parser.add_argument("--hipify-perl", metavar="FILE", help="instead of the one on the PATH")
    options = parser.parse_args()
    if options.compiler is not None and not options.check:
        parser.error("--compiler goes with --check")
    return options


def _print(lines: list[str]) -> None:
    """A path need not be UTF-8."""
    sys.stdout.buffer.write(os.fsencode("".join(f"{line}\n" for line in lines)))
    sys.stdout.flush()


def _port(options: argparse.Namespace) -> int:
    jobs = files.plan(options.sources, options.output)
    compiler = find_compiler(options.compiler) if options.check else None
    porter = Porter(jobs, find_hipify_perl(options.hipify_perl), options.in_place)

    # Nothing is written until every file is ported and has a place.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = dict(zip(jobs, pool.map(porter.port, jobs)))
    pending = [job for job in jobs if not files.is_written(job, outcomes[job][0])]
    for job in pending:
        if job.target.is_dir() and not job.target.is_symlink():
            raise Refusal(f"{job.target} is a folder, where {job.source} would go")
        if os.path.lexists(job.target) and not (options.in_place or options.force):
            raise Refusal(f"{job.target} exists and differs, perhaps by an edit: see --force")
    for job in pending:
        files.write(job, outcomes[job][0])

    ported = [job for job, (result, _) in outcomes.items() if result is not None]
    warnings = [
        f"{job.source}:{finding.line}: warning: {finding.message} [{finding.kind}]"
        for job, (_, findings) in outcomes.items()
        for finding in findings
    ]
    _print(warnings)
    summary = f"Files ported: {len(ported)}. Places that need a person: {len(warnings)}."
    errors: list[str] = []
    if compiler is not None:
        compiled, errors = check(compiler, ported)
        _print(errors)
        summary += f" Files compiled: {compiled}. Errors: {len(errors)}."
    if not options.quiet:
        print(summary, file=sys.stderr)
    return 1 if errors or (warnings and options.strict) else 0


def main() -> int:
    try:
        return _port(_arguments())
    except (Refusal, OSError) as error:
        print(f"waveprim-hipify: {error}", file=sys.stderr)
        return 2
