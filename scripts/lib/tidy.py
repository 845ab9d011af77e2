"""Runs clang-tidy on the files that standard input names, but for those that have passed before.

A file is checked again when it, a header of the project that it includes, the options, the
settings or clang-tidy have changed.
"""

import argparse
import functools
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from content_cache import ROOT, ContentCache, digest, digest_of_file, project_files

INCLUDE = re.compile(r'^\s*#\s*include\s*["<](?:\.\./)*([^">]+)[">]', re.MULTILINE)


class Includes:
    """Errs towards too many headers: it ignores conditions, and takes every file that fits."""

    def __init__(self, generated: Path) -> None:
        self.files = [str(ROOT / path) for path in project_files()]
        self.files += map(str, generated.glob("*.inc"))

    @functools.cache
    def direct(self, file: str) -> list[str]:
        names = tuple(f"/{name}" for name in INCLUDE.findall(Path(file).read_text()))
        return [other for other in self.files if other.endswith(names)]

    def closure(self, file: str) -> list[str]:
        found = [file]
        for each in found:
            found += [other for other in self.direct(each) if other not in found]
        return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", required=True, type=int)
    parser.add_argument("--generated", required=True, type=Path, help="the manual's examples")
    parser.add_argument("command", nargs="+", help="clang-tidy and its options")
    arguments = parser.parse_args()
    program, *options = arguments.command

    includes = Includes(arguments.generated)
    settings = [digest_of_file(ROOT / path) for path in project_files()
                if path.name == ".clang-tidy"]
    version = subprocess.check_output([program, "--version"], text=True)
    common = [version, *settings, str(options).replace(str(ROOT), "")]
    passed = ContentCache("tidy")

    def check(file: str) -> bool:
        sources = includes.closure(str(ROOT / file))
        key = digest([*common, file, *(digest_of_file(Path(source)) for source in sources)])
        if passed.has(key):
            return True
        ran = subprocess.run([program, "--quiet", file, *options], text=True, check=False,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if ran.returncode != 0:
            print(ran.stdout, file=sys.stderr, flush=True)
        passed.set(key, ran.returncode == 0)
        return ran.returncode == 0

    with ThreadPoolExecutor(arguments.jobs) as pool:
        return 0 if all(list(pool.map(check, sys.stdin.read().splitlines()))) else 1


if __name__ == "__main__":
    sys.exit(main())
