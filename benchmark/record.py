"""Records a comparison's counts at 2^22 items, and its misses, for its GPU and compiler.

    record.py ROWS.json FOLDER
"""

import json
import sys
from pathlib import Path

TARGET_ITEMS = 1 << 22
HEADER = "# case, instructions, bytes of lines touched, launches, misses (scripts/compare --record)"


def main(rows_path: str, folder: str) -> None:
    every_size = json.loads(Path(rows_path).read_text())
    rows = [row for row in every_size if row["items"] == TARGET_ITEMS]
    if not rows or rows[0]["ours"]["instructions"] is None:
        sys.exit("record.py: only the simulator's counts at 2^22 items are recorded")
    path = Path(folder) / f"{rows[0]['arch']}-{rows[0]['compiler']}.txt"
    known = path.read_text().splitlines()[1:] if path.exists() else []
    lines = {line.split()[0]: line for line in known}
    for row in rows:
        ours = row["ours"]
        counts = ours["instructions"], ours["line_bytes"], ours["launches"] + ours["memsets"]
        misses = {limit for each in every_size if each["case"] == row["case"]
                  for limit in each["misses"] if "record" not in limit}
        fields = [row["case"], *map(str, counts), ", ".join(sorted(misses))]
        lines[row["case"]] = " ".join(fields).rstrip()
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([HEADER, *(lines[name] for name in sorted(lines))]) + "\n")
    print(f"Recorded {len(rows)} cases in {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
