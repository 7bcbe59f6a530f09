"""Checks that each source file compiles alone, which the usual build, with a folder as one unit, cannot show.

Only the syntax is checked, and other people's headers are precompiled once. So this finds a missing
header of ours in a fraction of the time that `make dev` takes.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG = ["clang++-19", "-std=c++20", "-w"]
HEADERS = """algorithm charconv chrono cmath condition_variable deque filesystem functional map memory mutex numeric
    optional ranges set span string thread variant vector fmt/core.h tl/expected.hpp"""


def compiles_alone(entry: dict[str, str], precompiled: Path) -> bool:
    flags = [word for word in shlex.split(entry["command"]) if word.startswith(("-I", "-D"))]
    command = [*CLANG, *flags, "-fsyntax-only", "-include-pch", str(precompiled), entry["file"]]
    return subprocess.run(command, cwd=entry["directory"]).returncode == 0


def main() -> int:
    database = json.loads((ROOT / "build/dev/compile_commands.json").read_text())
    entries = [entry for entry in database if Path(entry["file"]).is_relative_to(ROOT / "src")]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        header, precompiled = Path(folder, "standard.hpp"), Path(folder, "standard.pch")
        header.write_text("".join(f"#include <{name}>\n" for name in HEADERS.split()))
        subprocess.run([*CLANG, "-fpch-instantiate-templates", header, "-o", precompiled], check=True)
        results = list(pool.map(lambda entry: compiles_alone(entry, precompiled), entries))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
