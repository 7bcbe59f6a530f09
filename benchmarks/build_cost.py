"""What `make` costs in a new clone without ccache, for the committed HEAD beside an earlier revision.

usage: build_cost.py [REVISION]    (default: the release 0.1.0)
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIRST_RELEASE = "4bc2673"


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(revision: str) -> float:
    """Returns the CPU seconds."""
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", "--detach", revision], cwd=clone, check=True)
        started, cpu_before = time.monotonic(), cpu_seconds_of_children()
        environment = {**os.environ, "CCACHE_DISABLE": "1"}
        subprocess.run(["make"], cwd=clone, env=environment, check=True, stdout=subprocess.DEVNULL)
        cpu = cpu_seconds_of_children() - cpu_before
        print(f"{revision}: {cpu:.0f} CPU seconds, {time.monotonic() - started:.0f} s in all", flush=True)
        return cpu


if __name__ == "__main__":
    # HEAD is built before and after, so that a machine whose speed drifts favours neither side.
    before = build("HEAD")
    earlier = build(sys.argv[1] if len(sys.argv) > 1 else FIRST_RELEASE)
    after = build("HEAD")
    print(f"ratio: {(before + after) / 2 / earlier:.2f} (target: 0.40)")
