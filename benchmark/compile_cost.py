"""Compiles one_call.cpp for each call and each side, and prints what that costs.

    compile_cost.py ARCH RUNS FILTER COMPILER [OPTION...]
"""

import re
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).with_name("one_call.cpp")


@dataclass
class Cost:
    seconds: float
    gpu_bytes: int
    host_bytes: int


def seconds_used() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def code_bytes(binary: Path) -> int:
    sections = subprocess.check_output(["readelf", "--wide", "--sections", binary], text=True)
    sizes = re.findall(r" \.text\S* +PROGBITS +\w+ \w+ (\w+)", sections)
    return sum(int(size, 16) for size in sizes)


def gpu_part(compiled: Path) -> Path:
    """An object holds the GPU's code as an ELF file of its own."""
    data = compiled.read_bytes()
    inner = compiled.with_suffix(".gpu")
    inner.write_bytes(data[data.index(b"\x7fELF", data.index(b"__CLANG_OFFLOAD_BUNDLE__")):])
    return inner


def measure(command: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        compiled = Path(folder) / "one_call.o"
        before = seconds_used()
        if subprocess.run([*command, "-c", SOURCE, "-o", compiled]).returncode != 0:
            sys.exit("compile-cost: the compiler failed")
        return Cost(seconds_used() - before, code_bytes(gpu_part(compiled)), code_bytes(compiled))


def fastest_of_each_side(command: list[str], runs: int) -> list[Cost]:
    """The sides take turns, so that a machine's slow minute falls on both."""
    sides: list[list[Cost]] = [[], []]
    for _ in range(runs):
        for side, costs in enumerate(sides):
            costs.append(measure([*command, f"-DWITH_PEER={side}"]))
    return [min(costs, key=lambda cost: cost.seconds) for costs in sides]


def main(arch: str, runs: str, wanted: str, *compiler: str) -> None:
    names = re.findall(r"auto (\w+)\(\) {", SOURCE.read_text())
    calls = [name for name in dict.fromkeys(names) if wanted in name]
    if not calls:
        sys.exit(f"compile-cost: no call has '{wanted}' in its name")
    print(f"One call on int for {arch}: waveprim's cost, and then rocPRIM's")
    print(f"{'call':18}{'CPU seconds':>14}{'GPU code, KB':>16}{'host code, KB':>16}")
    for call in calls:
        command = [*compiler, "-std=c++17", "-O3", f"--offload-arch={arch}", f"-DCALL={call}"]
        ours, peer = fastest_of_each_side(command, int(runs))
        print(f"{call:18}{ours.seconds:8.2f}{peer.seconds:6.2f}"
              f"{ours.gpu_bytes / 1000:9.1f}{peer.gpu_bytes / 1000:7.1f}"
              f"{ours.host_bytes / 1000:9.1f}{peer.host_bytes / 1000:7.1f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
