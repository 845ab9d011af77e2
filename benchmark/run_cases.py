"""Checks or times cases for scripts/gpu-check, and prints each result as it arrives.

The cases run in programs of their own. One that crashes or hangs is ended and started afresh, so
that it costs only its own row. The exit status is 1 if a case failed or was not reached.
"""

import argparse
import contextlib
import json
import select
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import IO, Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Job:
    program: Path
    case: str
    items: int


class Server:
    """Runs `compare --serve`, one program at a time, so that no other holds the GPU's memory."""

    def __init__(self, arch: str, runner: list[str], log: IO[str]) -> None:
        self.arch, self.runner, self.log = arch, runner, log
        self.program: Path | None = None
        self.process: subprocess.Popen[bytes] | None = None

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None

    def ask(self, method: str, job: Job, patience: float) -> Row:
        if self.program != job.program or not self.process:
            self.stop()
            self.program = job.program
            self.process = subprocess.Popen(
                [*self.runner, job.program, "--serve", self.arch], bufsize=0,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log)
        assert self.process.stdin and self.process.stdout
        print(f"{method} {job.items} {job.case}", file=self.log, flush=True)
        with contextlib.suppress(BrokenPipeError):  # Reading then tells how it ended.
            self.process.stdin.write(f"{method} {job.items} {job.case}\n".encode())

        deadline = time.monotonic() + patience
        while select.select([self.process.stdout], [], [], max(deadline - time.monotonic(), 0))[0]:
            line = self.process.stdout.readline()
            if not line:
                return self.give_up(job, f"the program ended with status {self.process.wait()}")
            if line.startswith(b'{"case"'):
                row: Row = json.loads(line)
                if row["error"] or row["peer_error"]:
                    self.stop()  # After some errors, every later call on the GPU fails.
                return row
            print(line.decode(errors="replace"), end="", file=self.log)  # A kernel's message.
        return self.give_up(job, f"no answer in {patience:.0f} s")

    def give_up(self, job: Job, error: str) -> Row:
        self.stop()
        return {"case": job.case, "arch": self.arch, "items": job.items, "match": None,
                "same_operation": False, "error": error, "peer_error": None,
                "ours": None, "peer": None}


def list_jobs(arguments: argparse.Namespace) -> list[Job]:
    """The largest size comes last, since it takes most of the time."""
    jobs = []
    for program in arguments.programs:
        listing = subprocess.run([*arguments.runner, program, "--list"], capture_output=True,
                                 text=True, check=False)
        if listing.returncode != 0:
            sys.exit(f"{program} does not start: {listing.stderr}")
        for case, *marks in map(str.split, listing.stdout.splitlines()):
            if arguments.filter in case and (marks or not arguments.headline):
                jobs += [Job(program, case, items) for items in arguments.sizes]
    largest: int = max(arguments.sizes)
    return sorted(jobs, key=lambda job: job.items == largest)


def failure_of(row: Row) -> str:
    return row["error"] or ("wrong output" if row["match"] is False else "")


def size_of(items: int) -> str:
    return f"2^{items.bit_length() - 1}" if bin(items).count("1") == 1 else str(items)


def speed_up(row: Row, measure: str) -> float:
    return float(row["peer"][measure] / max(row["ours"][measure], 1e-3))


def print_heading() -> None:
    print(f"{'median microseconds':51}{'warm':>26}{'cold cache':>26}")
    print(f"{'case':44}{'items':>7}{'     ours     peer   ratio' * 2}{'GB/s':>7}{'of copy':>8}")


def describe_times(row: Row) -> str:
    ours, peer = row["ours"], row["peer"]
    text = ""
    for measure in ("microseconds", "cold_microseconds"):
        text += f"{ours[measure]:9.1f}"
        if peer:
            text += f"{peer[measure]:9.1f}{speed_up(row, measure):8.2f}"
        else:
            text += f"{'-':>9}{'-':>8}"
    warm = max(ours["microseconds"], 1e-3)
    text += f"{row['least_bytes'] / warm / 1e3:7.0f}{ours['copy_microseconds'] / warm:8.0%}"
    if row["flat"]:
        text += f"  {warm / max(row['flat']['microseconds'], 1e-3):.2f} of flat"
    if peer and row["stand_in"]:
        text += f"  stand-in: {row['stand_in']}"
    for name in ("ours", "peer"):
        if row[name] and row[name]["waits_for_gpu"]:
            text += f"  {name} waited for the GPU"
    return text


def print_row(row: Row) -> None:
    """A check that passed is not worth a line."""
    text = describe_times(row) if row["ours"] and not row["error"] else ""
    if failure_of(row):
        text += f"  FAILED: {failure_of(row)}"
    if row["peer_error"]:
        text += f"  the peer failed: {row['peer_error']}"
    if text:
        print(f"{row['case']:44}{size_of(row['items']):>7}{text}", flush=True)


def print_means(rows: list[Row], items: int) -> None:
    fair = [row for row in rows if row["items"] == items and row["same_operation"]
            and not row["tiny_segments"] and not failure_of(row)]
    if fair:
        warm, cold = (geometric_mean(max(speed_up(row, measure), 1e-9) for row in fair)
                      for measure in ("microseconds", "cold_microseconds"))
        print(f"At {size_of(items)} the peer takes {warm:.2f} of our time, and {cold:.2f} cold: "
              f"the geometric mean of {len(fair)} cases without stand-ins or tiny segments.")


def save(rows: list[Row], path: Path) -> None:
    """Through a second name, so that being killed never leaves half a file."""
    draft = path.with_suffix(".part")
    draft.write_text("[\n" + ",\n".join(f"  {json.dumps(row)}" for row in rows) + "\n]\n")
    draft.replace(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=["check", "time"])
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--arch", required=True)
    parser.add_argument("--sizes", required=True, type=lambda text: list(map(int, text.split(","))))
    parser.add_argument("--rows", required=True, type=Path, help="the JSON file to write")
    parser.add_argument("--log", required=True, type=Path, help="for the programs' messages")
    parser.add_argument("--seconds", required=True, type=float, help="for all cases together")
    parser.add_argument("--patience", default=60.0, type=float, help="seconds for one case")
    parser.add_argument("--filter", default="", help="only cases with this in their name")
    parser.add_argument("--headline", action="store_true", help="only the headline cases")
    parser.add_argument("--runner", action="append", default=[], metavar="WORD",
                        help="the next word of a command that starts each program")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    deadline = time.monotonic() + arguments.seconds
    jobs = list_jobs(arguments)
    if not jobs:
        kind = "headline case" if arguments.headline else "case"
        sys.exit(f"No {kind} has '{arguments.filter}' in its name.")
    if arguments.method == "time":
        print_heading()

    rows: list[Row] = []
    with arguments.log.open("a") as log:
        server = Server(arguments.arch, arguments.runner, log)
        try:
            for job in jobs:
                left = deadline - time.monotonic()
                if left <= 0:
                    break
                rows.append(server.ask(arguments.method, job, min(left, arguments.patience)))
                save(rows, arguments.rows)
                print_row(rows[-1])
        finally:
            server.stop()

    for items in arguments.sizes:
        print_means(rows, items)
    failed = sum(1 for row in rows if failure_of(row))
    right = sum(1 for row in rows if row["match"] and not row["error"])
    print(f"{right} right, {failed} failed, {len(rows) - right - failed} unchecked since the peer "
          f"failed, {len(jobs) - len(rows)} not reached in time.")
    return 1 if failed or len(rows) < len(jobs) else 0


if __name__ == "__main__":
    sys.exit(main())
