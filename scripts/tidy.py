"""Runs clang-tidy on the named files, in a fraction of the time that it takes for one file after another.

Most of its time goes into the standard library's headers, so files are checked in batches that share one
translation unit. And a file is passed over if clang-tidy has passed it with the same settings and flags, and
with the same content in it and in every header of ours that it includes.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "paceline-tidy"
BUILD = ROOT / "build/dev"  # the preset that has a command for each file
TIDY = "clang-tidy-19"
LARGEST_BATCH = 20


@cache
def with_headers(file: Path) -> frozenset[Path]:
    found = {file}
    for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
        for folder in (ROOT / "src", file.parent):
            if (folder / name).is_file():
                found |= with_headers(folder / name)
    return frozenset(found)


def declared_in(text: str) -> set[str]:
    """The names at namespace scope, which the formatter starts in the first column."""
    types = re.findall(r"^(?:struct|class|enum class|using) (\w+)", text, re.MULTILINE)
    others = re.findall(
        r"^(?!TEST|RC_|struct|class|enum)\w[^=({\n]*?(?<!:)\b(\w+)(?: =|[({])", text, re.MULTILINE
    )
    return {*types, *others}


@dataclass
class Source:
    file: Path
    settings: tuple[str, ...]  # files can share a batch only if these agree
    own_names: set[str]
    visible_names: set[str]
    stamp: Path

    def fits(self, other: "Source") -> bool:
        clash = self.own_names & other.visible_names or other.own_names & self.visible_names
        return self.settings == other.settings and not clash


def describe(file: Path, command: str, version: bytes) -> Source:
    configs = sorted(
        path
        for folder in file.parents
        if folder.is_relative_to(ROOT) and (path := folder / ".clang-tidy").is_file()
    )
    flags = command.split(" -o ")[0].replace(str(ROOT), "")
    key = hashlib.sha256(version + flags.encode())
    for path in [*sorted(with_headers(file)), *configs]:
        key.update(hashlib.sha256(path.read_bytes()).digest())
    text = file.read_text()
    own = declared_in(
        "\n".join(re.findall(r"^namespace \{$(.*?)^\} // namespace$", text, re.MULTILINE | re.DOTALL))
    )
    visible = own.union(*(declared_in(path.read_text()) for path in with_headers(file)))
    stands_alone = re.search(r"^(int main|using namespace|#define)", text, re.MULTILINE)
    return Source(
        file,
        (flags, *map(str, configs), str(file) if stands_alone else ""),
        own,
        visible,
        PASSED / key.hexdigest(),
    )


def batches_of(sources: list[Source]) -> list[list[Source]]:
    batches: list[list[Source]] = []
    for source in sources:
        batch = next(
            (one for one in batches if len(one) < LARGEST_BATCH and all(map(source.fits, one))), None
        )
        if batch is None:
            batches.append([source])
        else:
            batch.append(source)
    return sorted(batches, key=len, reverse=True)


def check(batch: list[Source]) -> bool:
    included = [f"--extra-arg=-include{source.file}" for source in batch[:-1]]
    included += ["--checks=-bugprone-suspicious-include"] if included else []
    command = [
        TIDY,
        "-p",
        str(BUILD),
        "--quiet",
        "--extra-arg=-Wno-error",
        *included,
        str(batch[-1].file),
    ]
    tidy = subprocess.run(command, capture_output=True, text=True)
    if (
        len(batch) > 1 and "clang-diagnostic-error" in tidy.stdout
    ):  # perhaps only because they were put together
        halves = [check(batch[::2]), check(batch[1::2])]
        return all(halves)
    blamed = {
        (BUILD / name).resolve() for name in re.findall(r"^(\S+?):\d+:\d+: error", tidy.stdout, re.MULTILINE)
    }
    for source in batch:
        if tidy.returncode == 0 or (
            blamed and not blamed & {path.resolve() for path in with_headers(source.file)}
        ):
            source.stamp.touch()
    if tidy.returncode != 0:
        print(tidy.stdout or tidy.stderr, flush=True)
    return tidy.returncode == 0


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    database = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in database}
    version = subprocess.check_output([TIDY, "--version"])
    files = [Path(name).resolve() for name in sys.argv[1:]]
    sources = [describe(file, commands.get(file, ""), version) for file in files]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(
            pool.map(check, batches_of([source for source in sources if not source.stamp.exists()]))
        )
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
