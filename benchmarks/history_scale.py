"""Adding a run, finding steps, and making and opening the dashboard, with 500 cases and 2,000 runs.

It needs Chromium. One real record is added; the rest are copies of it with seeded noise, made in SQL.
"""

import json
import sqlite3
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PACELINE = str(Path(__file__).resolve().parent.parent / "build/paceline")
CASES, RUNS, KERNELS = 500, 2000, 8


def write_record(file: Path, run: int) -> None:
    case = {
        "machine": "box",
        "outcome": "pass",
        "latency": {
            "median_ns": 1_000_000,
            "low_ns": 990_000,
            "high_ns": 1_010_000,
            "samples_ns": [1_000_000] * 30,
        },
        "compile": {
            "cached": False,
            "seconds": 2,
            "peak_rss_bytes": 200_000_000,
            "module_bytes": 50_000,
            "dispatch_count": KERNELS,
        },
        "kernels": [
            {"name": f"main_dispatch_{k}_matmul_64x64x64_f32", "calls": 1, "time_ns": 120_000}
            for k in range(KERNELS)
        ],
    }
    cases = [case | {"id": f"model{number}/O3/local"} for number in range(CASES)]
    revision = {"id": f"r{run}", "order": run}
    file.write_text(
        json.dumps(
            {
                "format": 1,
                "command": "run",
                "complete": True,
                "run_id": f"r{run}",
                "revision": revision,
                "cases": cases,
            }
        )
    )


def fill(file: Path) -> None:
    """Every tenth case gets 10% slower on the way."""
    noise = "(1 + ((runs.id * 7919 + case_id * 104729) * (runs.id + {0}) % 1009) / 30000.0)"
    level = f"{noise.format(1)} * iif(case_id % 10 = 0 AND runs.id > {RUNS - 100}, 1.1, 1)"
    with sqlite3.connect(file) as database:
        database.executemany(
            """INSERT INTO runs (id, run_id, command, arguments, revision, position, branch, started, version)
                VALUES (?1, 'r' || ?1, 'run', '[]', 'r' || ?1, ?1, '', '', '')""",
            [(run,) for run in range(2, RUNS + 1)],
        )
        database.execute(
            f"""INSERT INTO results (run, case_id, setup, outcome, latency, compile_time, compile_memory,
                module_size, dispatch_count, latency_low, latency_high, kernels)
                SELECT runs.id, case_id, setup, outcome, latency * {level},
                compile_time * {noise.format(2)}, compile_memory * {noise.format(3)}, module_size, dispatch_count,
                latency_low * {level}, latency_high * {level}, kernels
                FROM runs, results WHERE run = 1 AND runs.id > 1 ORDER BY runs.id, case_id"""
        )


def timed(*command: str, folder: Path) -> tuple[float, str]:
    started = time.perf_counter()
    output = subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - started, output


def main(folder: Path) -> None:
    def history(*arguments: str) -> tuple[float, str]:
        return timed(PACELINE, "history", *arguments, "--history=h.db", folder=folder)

    def add(run: int, file: str) -> float:
        write_record(folder / "record.json", run)
        return timed(PACELINE, "history", "add", "record.json", f"--history={file}", folder=folder)[0]

    def open_page(page: str) -> tuple[float, str]:
        browser = [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            f"--user-data-dir={folder}/profile",
        ]
        return timed(*browser, "--dump-dom", page, folder=folder)

    add(1, "h.db")
    fill(folder / "h.db")
    full, small = (
        statistics.median(times)
        for times in zip(*[(add(RUNS + run, "h.db"), add(run, "small.db")) for run in range(1, 6)])
    )
    print(
        f"add: {full:.3f} s, {full / small:.1f}x that to a new file; the file has {(folder / 'h.db').stat().st_size / 1e6:.0f} MB"
    )
    seconds, steps = history("steps", "--json")
    print(f"steps: {seconds:.1f} s, {len(json.loads(steps)['steps'])} found")
    print(f"site: {history('site', '--out=site')[0]:.1f} s")
    rounds = [(open_page((folder / "site/index.html").as_uri()), open_page("about:blank")) for _ in range(3)]
    assert f'role="status">{CASES}<' in rounds[0][0][1], "the page did not count its cases"
    page, blank = (statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds))
    print(
        f"overview: {page:.2f} s with the browser's start, {page / blank:.1f}x a blank page ({blank:.2f} s)"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
