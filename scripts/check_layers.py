"""Checks the sources against the table of layers in ARCHITECTURE.md.

A folder may include only from itself and from lower layers, and nothing below cli/ may print or exit.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRINTS_OR_EXITS = re.compile(
    r"std::(cout|cerr|exit)\b|\b(fmt::print|printf|puts|exit)\(|\bSTD(OUT|ERR)_FILENO\b"
)


def violations(source: Path, layers: dict[str, int]) -> Iterator[str]:
    for file in sorted(source.glob("*/**/*.[ch]pp")):
        folder = file.relative_to(source).parts[0]
        if folder not in layers:
            yield f"{file}: {folder}/ is not in ARCHITECTURE.md"
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            include = re.match(r'#include "([^/]+)/', line)
            if include and include[1] != folder and layers.get(include[1], sys.maxsize) >= layers[folder]:
                yield f"{file}:{number}: {folder}/ may not use {include[1]}/"
            if folder != "cli" and PRINTS_OR_EXITS.search(line.split("//")[0]):
                yield f"{file}:{number}: only cli/ may print or exit"


def main() -> int:
    rows = re.findall(r"^\| (\d) \| `(\w+)/`", (ROOT / "ARCHITECTURE.md").read_text(), re.MULTILINE)
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "src"
    found = list(violations(source, {folder: int(layer) for layer, folder in rows}))
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
