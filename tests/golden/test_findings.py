"""Whatever decides the exit code is the last thing in a terminal, with a command that selects its case."""

import json

import pytest
from test_golden import Folder

PASSED = {"outcome": "pass"}
LATENCY = {"metric": "latency", "verdict": "inconclusive", "ratio": 1, "low": 0.9, "high": 1.1}


def failed(outcome, stage, message, kind="error"):
    failure = {"stage": stage, "kind": kind, "signature": message, "message": message}
    return {"outcome": outcome, "failure": failure}


def pair(name, head, base, **more):
    return {"id": name, **head, "base": {"id": name, **base}, **more}


@pytest.fixture
def last_finding(tmp_path):
    def report(cases, command="compare", **more):
        record = {"format": 1, "command": command, "complete": True, "cases": cases, **more}
        (tmp_path / "record.json").write_text(json.dumps(record))
        run = Folder(tmp_path).run("report", "record.json")
        return run.returncode, run.stdout.split("\n\n")[-1]

    return report


def test_a_base_that_cannot_run_is_told_although_head_is_expected_to_fail(last_finding):
    case = pair("m", failed("xfail", "run", "known"), failed("error", "fetch", "no such file"))
    code, text = last_finding([case])
    assert code == 3 and "its base could not be run: no such file" in text


def test_a_base_that_cannot_run_does_not_pass_for_one_that_crashed_too(last_finding):
    case = pair("m", failed("fail", "compile", "SIGSEGV"), failed("error", "fetch", "no such file"))
    assert "failed to compile on head (base could not be run): SIGSEGV" in last_finding([case])[1]


def test_an_inconclusive_case_that_fails_the_run_is_not_crowded_out(last_finding):
    cases = [pair(f"fixed{i}", PASSED, failed("fail", "compile", f"error {i}")) for i in range(11)]
    cases.append(pair("unsure", PASSED, PASSED, comparisons=[LATENCY]))
    code, text = last_finding(cases, fail_on_inconclusive=True)
    assert code == 1 and text.startswith("unsure is inconclusive")


def test_a_case_that_fails_during_its_tuning_does_not_blame_the_end_of_the_command(tmp_path):
    folder = Folder(tmp_path)
    record = json.loads((tmp_path / "tune.json").read_text())
    record["cases"][0] |= {"tuning": None, **failed("error", "measure", "it hung")}
    (tmp_path / "tune.json").write_text(json.dumps(record))
    assert "was not tuned, since it failed." in folder.run("report", "tune.json").stdout


def test_a_bisection_of_a_suite_is_explained_with_a_filter(tmp_path):
    folder = Folder(tmp_path)
    record = json.loads((tmp_path / "bisect.json").read_text())
    record["arguments"][0] = "suite.toml"
    (tmp_path / "bisect.json").write_text(json.dumps(record))
    assert folder.run("report", "bisect.json").stdout.endswith("--filter=matmul/cpu/local-sync --explain\n")
