"""Runs clang-tidy on the named files in parallel, and passes over those that are known to be clean.

A file is known to be clean if clang-tidy has passed it with the same settings and flags, and with the same
content in it and in every header of ours that it includes.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "paceline-tidy"
TIDY = "clang-tidy-19"


@cache
def with_headers(file: Path) -> frozenset[Path]:
    found = {file}
    for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
        for folder in (ROOT / "src", file.parent):
            if (folder / name).is_file():
                found |= with_headers(folder / name)
    return frozenset(found)


def check(file: Path, command: str, version: bytes) -> bool:
    settings = [folder / ".clang-tidy" for folder in file.parents if folder.is_relative_to(ROOT)]
    key = hashlib.sha256(version + command.replace(str(ROOT), "").encode())
    for path in sorted(with_headers(file) | {path for path in settings if path.is_file()}):
        key.update(hashlib.sha256(path.read_bytes()).digest())
    stamp = PASSED / key.hexdigest()
    if stamp.exists():
        return True
    tidy = subprocess.run([TIDY, "-p", ROOT / "build", "--quiet", file], capture_output=True, text=True)
    if tidy.returncode != 0:
        print(tidy.stdout or tidy.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    database = json.loads((ROOT / "build/compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in database}
    version = subprocess.check_output([TIDY, "--version"])
    files = [Path(name).resolve() for name in sys.argv[1:]]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: check(file, commands.get(file, ""), version), files))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
