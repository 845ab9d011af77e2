"""Reads and writes recorded/: the simulator's counts of both sides, and the waivers of misses.

As a command, it records the rows of a comparison. scripts/compare --record runs it.
"""

import argparse
import csv
import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path(__file__).with_name("recorded")
SIZES = (1 << 10, 1 << 16, 1 << 22)
# The GPUs and compilers whose counts are kept, and the peer that each is recorded beside.
PEERS = {
    "gfx942-clang22": "rocPRIM 4.2",
    "gfx950-clang22": "rocPRIM 4.2",
    "gfx1100-clang22": "rocPRIM 4.2",
    "gfx1201-clang22": "rocPRIM 4.2",
    "sm_90-nvcc13": "CUB 3.2",
    "gfx90a-clang15": "rocPRIM 2.10",
    "gfx1030-clang15": "rocPRIM 2.10",
}
SIDES = ("ours", "peer", "flat")
# counts.hpp has the same order, on which recorded.cpp relies.
COUNTERS = (
    "instructions", "line_bytes", "launches", "memsets", "blocks", "wide_bytes",
    "lds_bank_conflicts", "lds_bytes", "vector_registers", "private_bytes",
    "busiest_block_instructions", "scratch_bytes",
)
COLUMNS = ("case", "items", "side", *COUNTERS, "misses", "stand_in", "tiny_segments")
WAIVERS_HEADING = """\
# Why cases miss their targets and guards. Under each reason are the case, the limit, and the GPUs
# and compilers. A waived figure must still keep to its record.
"""

# As in the comparison's JSON.
Row = dict[str, Any]


class Miss(NamedTuple):
    case: str
    limit: str
    target: str  # A GPU and a compiler, such as gfx942-clang22.


def read_rows(path: Path) -> list[Row]:
    arch, compiler = path.stem.rsplit("-", 1)
    rows: dict[tuple[str, int], Row] = {}
    with path.open(newline="") as file:
        for line in csv.DictReader(file):
            key = line["case"], int(line["items"])
            if line["side"] == "ours":
                rows[key] = {
                    "case": key[0], "items": key[1], "arch": arch, "compiler": compiler,
                    "misses": line["misses"].split(";") if line["misses"] else [],
                    "tiny_segments": bool(line["tiny_segments"]),
                    "same_operation": False, "stand_in": None, "peer": None, "flat": None,
                }
            elif line["side"] == "peer":
                rows[key].update(same_operation=not line["stand_in"], stand_in=line["stand_in"])
            rows[key][line["side"]] = {name: int(line[name]) for name in COUNTERS}
    return list(rows.values())


def write_rows(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        for row in sorted(rows, key=lambda row: (row["case"], row["items"])):
            notes = {
                "ours": {"misses": ";".join(row["misses"]),
                         "tiny_segments": "yes" if row["tiny_segments"] else ""},
                "peer": {"stand_in": row["stand_in"]},
            }
            for side in SIDES:
                if row[side]:
                    key = {"case": row["case"], "items": row["items"], "side": side}
                    writer.writerow({**key, **row[side], **notes.get(side, {})})


def misses_of(rows: list[Row]) -> set[Miss]:
    return {Miss(row["case"], limit, f"{row['arch']}-{row['compiler']}")
            for row in rows for limit in row["misses"]}


def read_waivers(folder: Path) -> dict[Miss, str]:
    path = folder / "waivers.txt"
    waivers = {}
    reason = ""
    for line in path.read_text().splitlines() if path.exists() else []:
        if line.startswith(" "):
            case, limit, targets = line.strip().split(": ")
            waivers.update({Miss(case, limit, target): reason for target in targets.split()})
        elif line and not line.startswith("#"):
            reason = line
    return waivers


def by_reason(waivers: dict[Miss, str]) -> dict[str, list[Miss]]:
    reasons: dict[str, list[Miss]] = {}
    for miss in sorted(waivers):
        reasons.setdefault(waivers[miss], []).append(miss)
    return reasons


def write_waivers(folder: Path, waivers: dict[Miss, str]) -> None:
    text = WAIVERS_HEADING
    for reason, misses in by_reason(waivers).items():
        text += f"\n{reason}\n"
        for case, limit in dict.fromkeys(miss[:2] for miss in misses):
            targets = " ".join(miss.target for miss in misses if miss[:2] == (case, limit))
            text += f"  {case}: {limit}: {targets}\n"
    (folder / "waivers.txt").write_text(text)


def fresh_rows(path: Path) -> list[Row]:
    """The rows of a comparison, without the misses that only say how they left the old record."""
    rows = [row for row in json.loads(path.read_text()) if row["items"] in SIZES]
    if not rows or any(not row["ours"] or row["ours"]["instructions"] is None for row in rows):
        sys.exit("record: only the simulator's counts at 2^10, 2^16 and 2^22 items are recorded")
    for row in rows:
        if row["match"] is None and not row["peer"]:
            sys.exit(f"record: {row['case']} is new, so record it with its peer")
        row["misses"] = sorted({limit for limit in row["misses"] if "record" not in limit})
    return rows


def record(rows: list[Row], folder: Path, reason: str, is_complete: bool) -> None:
    target = f"{rows[0]['arch']}-{rows[0]['compiler']}"
    peer = rows[0]["peer_release"]
    if rows[0]["match"] is not None and peer != PEERS.get(target, peer):
        sys.exit(f"record: {target} is recorded beside {PEERS[target]}, and this was {peer}")
    path = folder / f"{target}.csv"
    kept = read_rows(path) if path.exists() and not is_complete else []
    merged = list({(row["case"], row["items"]): row for row in [*kept, *rows]}.values())

    misses = misses_of(merged)
    waivers = {miss: why for miss, why in read_waivers(folder).items()
               if miss.target != target or miss in misses}
    unexplained = sorted(misses - waivers.keys())
    if unexplained and not reason:
        listed = "".join(f"  {miss.case}: {miss.limit}\n" for miss in unexplained)
        sys.exit(f"record: nothing was recorded, since these misses are new:\n{listed}"
                 "Mend them, or give their cause with --waive REASON.")
    waivers.update(dict.fromkeys(unexplained, reason))

    folder.mkdir(exist_ok=True)
    write_rows(path, merged)
    write_waivers(folder, waivers)
    print(f"Recorded {len({row['case'] for row in rows})} cases in {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, help="the comparison's JSON")
    parser.add_argument("--folder", type=Path, default=FOLDER)
    parser.add_argument("--waive", default="", metavar="REASON", help="the cause of any new miss")
    parser.add_argument("--complete", action="store_true", help="forget all other cases")
    arguments = parser.parse_args()
    reason = " ".join(arguments.waive.split()).lstrip("# ")
    record(fresh_rows(arguments.rows), arguments.folder, reason, arguments.complete)


if __name__ == "__main__":
    main()
