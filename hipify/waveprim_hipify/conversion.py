"""Runs AMD's hipify-perl on one file's bytes."""
from __future__ import annotations

import codecs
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


def convert(hipify_perl: str, source: Path, content: bytes) -> bytes:
    """The result keeps the byte order mark, the line endings and any other bytes."""
    # hipify-perl may put an include first, which must follow the mark and end like other lines.
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    text = content[len(mark):]
    has_crlf = 0 < text.count(b"\r\n") == text.count(b"\n")
    if has_crlf:
        text = text.replace(b"\r\n", b"\n")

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
    return mark + (run.stdout.replace(b"\n", b"\r\n") if has_crlf else run.stdout)
