"""Runs AMD's hipify-perl on one file's bytes."""
from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from . import HOME, Refusal


def find_hipify_perl(given: str | None) -> str:
    if given is not None:
        if not os.path.isfile(given):
            raise Refusal(f"--hipify-perl names {given}, which is not a file")
        return os.path.abspath(given)
    builds = os.environ.get("WAVEPRIM_BUILD_DIR", str(HOME.parent / "build"))
    rocm = os.environ.get("ROCM_PATH", "/opt/rocm")
    folders = [*os.get_exec_path(), f"{rocm}/bin", f"{builds}/hipify-perl"]
    found = shutil.which("hipify-perl", path=os.pathsep.join(folders))
    if found is None:
        raise Refusal(
            "AMD's hipify-perl is not on the PATH: install HIPIFY, name it with --hipify-perl, "
            "or run scripts/get-hipify in waveprim's source"
        )
    return os.path.abspath(found)


def convert(hipify_perl: str, source: Path, text: bytes) -> bytes:
    """It may put an include first. Otherwise every line keeps its number."""
    # It hands file names to a shell, so it gets a plain one. Its warnings take minutes on a tree.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "source.cu").write_bytes(text)
        # These would make Perl decode the bytes.
        environment = {k: v for k, v in os.environ.items() if k not in ("PERL_UNICODE", "PERLIO")}
        run = subprocess.run(
            ["perl", hipify_perl, "-quiet-warnings", "source.cu"],
            cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False,
        )
    if run.returncode != 0 or (text and not run.stdout):
        reason = run.stderr.decode(errors="replace").strip() or "it wrote nothing"
        raise Refusal(f"hipify-perl failed on {source}: {reason}")
    return run.stdout
