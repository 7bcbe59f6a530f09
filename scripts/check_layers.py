"""Checks the sources against the table of folders in ARCHITECTURE.md.

A folder may include only from itself and from the rows above it, and nothing outside cli/ may print or exit. A
sub-folder without a row of its own is part of its parent.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Optional

ROOT = Path(__file__).resolve().parent.parent
PRINTS_OR_EXITS = re.compile(
    r"std::(cout|cerr|exit)\b|\b(fmt::print|printf|puts|exit)\(|\bSTD(OUT|ERR)_FILENO\b"
)


def row_of(file: PurePath, rows: list[str]) -> Optional[str]:
    return next((str(folder) for folder in file.parents if str(folder) in rows), None)


def violations(source: Path, rows: list[str]) -> Iterator[str]:
    for file in sorted(source.glob("*/**/*.[ch]pp")):
        name = file.relative_to(source)
        own = row_of(name, rows)
        if own is None:
            yield f"{file}: {name.parent}/ is not in ARCHITECTURE.md"
            continue
        allowed = rows[: rows.index(own) + 1]
        for number, line in enumerate(file.read_text().splitlines(), 1):
            include = re.match(r'#include "(.+)"', line)
            if include and (".." in include[1] or row_of(PurePath(include[1]), rows) not in allowed):
                yield f"{file}:{number}: {own}/ may not use {include[1]}"
            if name.parts[0] != "cli" and PRINTS_OR_EXITS.search(line.split("//")[0]):
                yield f"{file}:{number}: only cli/ may print or exit"


def main() -> int:
    rows = re.findall(r"^\| `([\w/]+)/` \|", (ROOT / "ARCHITECTURE.md").read_text(), re.MULTILINE)
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "src"
    found = list(violations(source, rows))
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
