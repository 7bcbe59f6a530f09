"""How long paceline takes to reach its first measurement of MiniLM with warm caches, and how much memory it uses.

Beside it, the floor: the one bare call of iree-run-module that verifying needs.

usage: warm_start.py [PACELINE]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUITE = """
[models.minilm]
source = "hf://Xenova/all-MiniLM-L6-v2/onnx/model.onnx"
inputs = ["1x128xi64=random:0..30521", "1x128xi64=1", "1x128xi64=0"]
reference.runtime = "onnxruntime"

[devices.local]
wrapper = ["./note.sh"]
"""
# Notes when each benchmark process starts, and paceline's peak memory so far. Its parent is paceline's keeper.
WRAPPER = """#!/bin/sh
case "$*" in *--benchmark_out*)
  echo "$(date +%s.%N) $(grep VmHWM "/proc/$(cut -d' ' -f4 /proc/$PPID/stat)/status")" >> "$(dirname "$0")/notes"
esac
exec "$@"
"""


def main(paceline: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "paceline.toml").write_text(SUITE)
        (folder / "note.sh").write_text(WRAPPER)
        (folder / "note.sh").chmod(0o755)
        starts, floors, peaks = [], [], []
        for _ in range(6):
            (folder / "notes").unlink(missing_ok=True)
            started = time.time()
            record = json.loads(
                subprocess.check_output(
                    [paceline, "run", "--json", "--budget=1ms"], cwd=folder, stderr=subprocess.DEVNULL
                )
            )
            notes = [line.split() for line in (folder / "notes").read_text().splitlines()]
            starts.append(float(notes[0][0]) - started)
            peaks.append(int(notes[-1][2]) * 1024 / 1e6)
            call = next(line for line in record["cases"][0]["commands"] if "iree-run-module" in line)
            started = time.time()
            subprocess.run(call, shell=True, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            floors.append(time.time() - started)
    start, floor = (
        statistics.median(starts[1:]),
        statistics.median(floors[1:]),
    )  # the first run fills the cache
    print(f"to the first measurement: {start:.2f} s, {start / floor:.1f}x one bare call ({floor:.2f} s)")
    print(f"paceline's own peak memory: {max(peaks[1:]):.0f} MB warm, {peaks[0]:.0f} MB in the first run")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "build/paceline")
