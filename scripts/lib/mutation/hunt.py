"""Looks for a test that each mutant fails. scripts/dev/mutate is the command."""

import argparse
import collections
import concurrent.futures
import dataclasses
import functools
import os
import pathlib
import subprocess
import sys
import time

from sites import ROOT, Site, find_sites, write_mutated_headers

# Those that reach the most sites for their cost come first. Later ones are built only if needed.
PROGRAMS = """
    soak block block_adjacent block_counting block_radix block_merge_sort block_top_k histogram
    segmented_top_k segmented_sort radix_sort narrow_keys top_k find segmented_reduce select
    transform reduce reduce_by_key merge partition warp_tiles adjacent run_length segmented_scan
    tensor/tensor_scan tensor/tensor_reduce_plans tensor/tensor_elementwise tensor/tensor_indexing
    expand sets parity
""".split()

MODES = ("--check-races", "--weak-memory", "--hostile")
# Stores that arrive late hide a fault that consists in seeing one early.
PROMPT_STORES = ("--hostile",)
LANES_APART = ("--lanes-apart",)
SEEDS = ("1", "2", "3")
FAULT = 70  # The simulator's status when it finds one.


@dataclasses.dataclass(frozen=True)
class Case:
    program: pathlib.Path
    name: str


@dataclasses.dataclass(frozen=True)
class Simulator:
    arch: str

    def run(
        self, case: Case, options: tuple[str, ...], site: int | None, limit: float | None = None
    ) -> subprocess.CompletedProcess[str]:
        """With no `site`, the tests say which ones they reach."""
        environment = dict(os.environ, WAVEPRIM_TEST_SMALL="1")
        if site is not None:
            environment["WAVEPRIM_MUTANT"] = str(site)
        command = [str(ROOT / "scripts/wavesim"), "--arch", self.arch, *options]
        command += ["--hang-budget", "20000000", str(case.program), "--gtest_brief=1"]
        command.append(f"--gtest_filter={case.name}")
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, errors="replace",
            timeout=limit, check=False
        )

    @functools.cache
    def passes_unchanged(self, case: Case, mode: tuple[str, ...]) -> bool:
        """On every seed, since a mutant shifts the schedule and may meet another fault by luck."""
        no_site = -2
        for seed in SEEDS:
            options = (*mode, "--seed", seed)
            if self.run(case, options, no_site).returncode != 0:
                print(f"{case.name} fails unchanged with {' '.join(options)}", file=sys.stderr)
                return False
        return True

    def survey(self, program: pathlib.Path) -> dict[int, list[Case]]:
        """The cases that reach each site, the quickest first."""
        reports = []
        for line in self.run(Case(program, "-Slow*"), (), None).stdout.splitlines():
            if line.startswith("reached "):
                name, milliseconds, *sites = line.split()[1:]
                reports.append((int(milliseconds), name, sites))
        if not reports:
            sys.exit(f"mutate: {program} ran no test")
        cases = collections.defaultdict(list)
        for _, name, sites in sorted(reports):
            for site in sites:
                cases[int(site)].append(Case(program, name))
        return cases

    def catch(self, site: Site, cases: list[Case], patience: float) -> str | None:
        """Says how the mutant was caught. A run that is cut short catches nothing."""
        # A block barrier is also the barrier of each warp in it.
        modes = [MODES, PROMPT_STORES, *([LANES_APART] if self.arch == "sm_90" else [])]
        if site.among_lanes:
            modes.reverse()
        deadline = time.monotonic() + patience
        for seed in SEEDS:
            for mode in modes:
                options = (*mode, "--seed", seed)
                for case in cases:
                    try:
                        ran = self.run(case, options, site.number, deadline - time.monotonic())
                    except subprocess.TimeoutExpired:
                        return None
                    if ran.returncode in (1, FAULT) and self.passes_unchanged(case, mode):
                        return f"{case.program.name} {case.name} with {' '.join(options)}"
        return None


def explained_survivors() -> set[str]:
    """Each name is followed by indented lines that give the reason."""
    lines = (ROOT / "test/mutation/survivors.txt").read_text().splitlines()
    return {line for line in lines if line and not line.startswith((" ", "#"))}


def hunt(sites: list[Site], arguments: argparse.Namespace) -> list[Site]:
    """Returns the survivors."""
    simulator = Simulator(arguments.arch)
    alive = list(sites)
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        for first in range(0, len(PROGRAMS), arguments.jobs):
            if not alive:
                break
            names = PROGRAMS[first:first + arguments.jobs]
            programs = [arguments.build / f"test/{name}_test" for name in names]
            targets = [program.name for program in programs]
            print(f"{len(alive)} alive; trying {', '.join(targets)}", file=sys.stderr, flush=True)
            build = ["cmake", "--build", arguments.build, "--parallel", str(arguments.jobs)]
            built = subprocess.run(
                [*build, "--target", *targets], capture_output=True, text=True, check=False
            )
            if built.returncode != 0:
                sys.exit(built.stdout + built.stderr)
            for cases in list(pool.map(simulator.survey, programs)):
                attempts = {
                    site: pool.submit(simulator.catch, site, cases[site.number], arguments.patience)
                    for site in alive
                }
                for site, attempt in attempts.items():
                    if how := attempt.result():
                        print(f"caught {site.name}: {how}", flush=True)
                        alive.remove(site)
    return alive


def main() -> int:
    parser = argparse.ArgumentParser(prog="mutate")
    parser.add_argument("--arch", required=True)
    parser.add_argument("--build", required=True, type=pathlib.Path)
    parser.add_argument("--jobs", required=True, type=int)
    parser.add_argument("--patience", default=5.0, type=float)
    parser.add_argument("--list", action="store_true")
    parser.add_argument("texts", nargs="*", default=[""])
    arguments = parser.parse_intermixed_args()

    every_site = find_sites()
    explained = explained_survivors()
    for name in explained - {site.name for site in every_site}:
        sys.exit(f"mutate: survivors.txt explains {name}, which is no site")
    sites = [site for site in every_site if any(text in site.name for text in arguments.texts)]
    if not sites:
        sys.exit("mutate: no site has such a name (see --list)")
    if arguments.list:
        print("\n".join(f"{site.name} (line {site.line})" for site in sites))
        return 0

    write_mutated_headers(every_site, arguments.build / "mutated")
    survivors = hunt(sites, arguments)
    for site in survivors:
        verdict = "explained" if site.name in explained else "UNEXPLAINED"
        print(f"survived {site.name} (line {site.line}): {verdict}")
    print(f"{len(sites) - len(survivors)} of {len(sites)} mutants were caught.")
    return 0 if all(site.name in explained for site in survivors) else 1


if __name__ == "__main__":
    sys.exit(main())
