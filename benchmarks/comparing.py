"""What the benchmarks of `paceline compare` share."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

PACELINE = Path(
    os.environ.get("PACELINE_UNDER_TEST", Path(__file__).resolve().parent.parent / "build/paceline")
)


def compare(folder: Path, *arguments: str) -> Any:
    """The record of the one case."""
    command = [str(PACELINE), "compare", *arguments, "--json", "--out=out"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)["cases"][0]
