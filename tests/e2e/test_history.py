"""The history file, its steps, and limits from it."""

import json
import random
import sqlite3
import time

from conftest import google_benchmark, stored_run

HISTORY = "--history=h.db"


def steps(paceline, *options):
    return json.loads(paceline("history", "steps", HISTORY, "--json", *options).out)["steps"]


def site_data(paceline, name):
    text = (paceline.folder / "site" / name).read_text()
    return json.loads(text[text.index("{") : text.rindex("}") + 1])


def rows_by_run(paceline):
    with sqlite3.connect(paceline.folder / "h.db") as database:
        return dict(
            database.execute(
                "SELECT run_id, count(case_id) FROM runs LEFT JOIN results ON run = id GROUP BY id"
            )
        )


def test_a_folder_of_records_gives_steps_that_can_be_accepted_and_excluded(paceline):
    rng = random.Random(1)
    for run in range(60):
        levels = {"up": 1.1 if run >= 40 else 1, "down": 0.5 if run >= 40 else 1, "flat": 1}
        latencies = {name: 1e6 * level * rng.gauss(1, 0.005) for name, level in levels.items()}
        toolchains = {"head": {"version": "3.8.0" if run >= 40 else "3.7.0"}}
        paceline.write(
            f"records/{run % 7}/{run}.json",
            stored_run(run, latencies, toolchains=toolchains, arguments=["suite.toml", "--iree=x"]),
        )
    paceline.write("records/broken.json", "{")
    first = paceline("history", "add", "records", HISTORY)
    assert (first.code, first.out) == (2, "added 60 runs to h.db\n")
    assert "it had 60 already" in paceline("history", "add", "records", HISTORY).out

    down, up = steps(paceline)
    assert [
        (step["case"], step["before"], step["after"], round(step["ratio"], 1)) for step in (down, up)
    ] == [("down", "r39", "r40", 0.5), ("up", "r39", "r40", 1.1)]
    assert up["command"] == "paceline bisect suite.toml --filter=up --good=3.7.0 --bad=3.8.0 --explain"
    assert up["setup_change"] == "toolchain 3.7.0 to 3.8.0"

    assert paceline("history", "accept", "r40", HISTORY).code == 2
    paceline("history", "accept", "3.8.0", "--filter=up", "--reason=more exact", HISTORY)
    assert [step["accepted"] for step in steps(paceline)] == [None, "more exact"]
    paceline("history", "exclude", "run40", "--reason=a backup ran", HISTORY)
    assert {step["after"] for step in steps(paceline)} == {"r41"}
    assert len(rows_by_run(paceline)) == 60


def test_each_run_is_whole_or_absent_under_sigkill_and_concurrent_writers(paceline):
    def write_records(folder, runs):
        for run in runs:
            paceline.write(f"{folder}/{run}.json", stored_run(run, {f"case{n}": 1000 for n in range(1500)}))

    rng = random.Random(2)
    journal = paceline.folder / "h.db-journal"  # is there during a transaction
    write_records("first", [0])
    cut_short = 0
    for batch in range(6):
        write_records(f"records/{batch}", range(1 + 4 * batch, 5 + 4 * batch))
        writers = [paceline.start("history", "add", "records", HISTORY) for _ in range(2)]
        while not journal.exists() and any(writer.poll() is None for writer in writers):
            time.sleep(0.0005)
        time.sleep(rng.uniform(0, 0.01) if batch % 2 else 0)
        for writer in writers:
            writer.kill()
            writer.communicate()
        assert paceline("history", "add", "first", HISTORY).code == 0
        assert paceline("history", "steps", HISTORY).code == 0
        rows = rows_by_run(paceline)
        assert set(rows.values()) == {1500}
        cut_short += len(rows) < 5 + 4 * batch
    assert cut_short > 0
    writers = [paceline.start("history", "add", "records", HISTORY) for _ in range(4)]
    assert [paceline.finish(writer).code for writer in writers] == [0] * 4
    assert list(rows_by_run(paceline).values()) == [1500] * 25
    assert [file.name for file in paceline.folder.glob("h.db*")] == ["h.db"]


def test_amd_aie_histories_keep_their_order_units_and_gaps(paceline, external_data):
    files = sorted((external_data / "history/iree-amd-aie").glob("*.json"))
    assert paceline("history", "add", *files, HISTORY).code == 0
    assert paceline("history", "site", HISTORY, "--out=site").code == 0
    overview = site_data(paceline, "data.js")
    runs = [run for file in files for run in json.loads(file.read_text())]
    gaps = 0
    for index, case in enumerate(overview["cases"]):
        expected = {}
        for run in (run for run in runs if run["cpu"] == case["machine"]):
            times = [1000 * float(test["time_mean"]) for test in run["tests"] if test["name"] == case["name"]]
            expected.setdefault(run["commit_hash"], []).extend(filter(None, times))
        page = site_data(paceline, f"cases/{index}.js")
        commits = [overview["revisions"][revision]["id"] for revision in page["revisions"]]
        # The two files disagree on the order of a few commits, and the first one decides.
        assert commits == list(expected) if "npu1" in case["name"] else set(commits) == set(expected)
        for value, times in zip(page["series"][0]["values"], map(expected.get, commits)):
            assert abs(value * len(times) / sum(times) - 1) < 1e-6 if times else value is None
            gaps += value is None
    assert len({case["name"] for case in overview["cases"]}) >= 26 + 11
    assert gaps > 0


def test_google_benchmark_reports_join_a_history(paceline):
    for run in (1, 2):
        report = paceline.write(f"{run}.json", google_benchmark(BM_slower=(50 * run, "ns")))
        assert paceline("history", "add", report, f"--revision=v{run}", HISTORY).code == 0
    paceline("history", "site", HISTORY, "--out=site")
    (case,) = site_data(paceline, "data.js")["cases"]
    assert (case["name"], case["spark"]) == ("BM_slower", [50, 100])


def test_a_run_is_held_to_its_history_and_a_suspect_is_measured_again(paceline):
    paceline.write("paceline.toml", 'history = "h.db"\nmodels.add.source = "add.mlir"')
    arguments = ["--against-history", "--machine=box", "--trace=off"]
    run = paceline.run(*arguments, "--no-store")
    assert (run.code, run.case["limits"]) == (0, [])
    assert "too little history for a limit: 0 of 20" in run.out

    for number in range(40):  # 1,000 seconds at first, and then a nanosecond
        paceline.write(
            f"records/{number}.json", stored_run(number, {"add/cpu/local": 1e12 if number < 20 else 1})
        )
    paceline("history", "add", "records")
    assert paceline.run(*arguments, "--no-store").case["limits"][0]["status"] == "within"

    paceline("history", "accept", "r20", "--reason=faster")
    run = paceline.run(*arguments)
    (limit,) = run.case["limits"]
    assert (run.code, limit["status"], len(limit["repeats"])) == (1, "exceeded", 2)
    with sqlite3.connect(paceline.folder / "h.db") as database:
        assert database.execute("SELECT latency FROM results WHERE run > 40").fetchall() == [
            (run.case["latency"]["median_ns"],)
        ]
