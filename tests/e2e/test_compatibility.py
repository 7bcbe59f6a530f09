"""What each release wrote and offered, kept in tests/releases, works with this one. See docs/limits.md."""

import json
import shutil

import pytest
from added_keys import only_keys_of
from conftest import ROOT, help_of_every_command, options_in

RELEASES = sorted(path for path in (ROOT / "tests/releases").iterdir() if path.name[0].isdigit())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, paceline):
    """Reads a stored JSON file. The release's files are copied into the test's folder."""
    shutil.copytree(request.param, paceline.folder, dirs_exist_ok=True)
    return lambda name: json.loads(
        (request.param / name).read_text().replace("/suite/", f"{paceline.folder}/")
    )


def assert_prints(old, run):
    assert only_keys_of(old, json.loads(run.out)) == old


def test_every_record_opens_whole(paceline, stored):
    records = [path.name for path in paceline.folder.glob("*.json") if "run_id" in stored(path.name)]
    assert len(records) >= 4
    for name in records:
        paceline.write("record.json", json.dumps(stored(name)))
        assert_prints(stored(name), paceline("report", "record.json", "--json"))


def test_a_suite_means_the_same(paceline, stored):
    assert_prints(stored("plan.json"), paceline("plan", "every-key.toml", "--json"))


def test_a_bundle_runs(paceline, stored):
    run = paceline.run("bundle")
    assert (run.code, run.case["verification"]["status"], run.case["limits"][0]["status"]) == (
        0,
        "match",
        "within",
    )


def test_a_history_keeps_its_steps_and_notes_and_takes_new_runs(paceline, stored):
    assert stored("steps.json")["steps"][0]["accepted"]
    assert_prints(stored("steps.json"), paceline("history", "steps", "--history=history.db", "--json"))
    assert "added 1 run" in paceline("history", "add", "run.json", "--history=history.db").out


def test_every_command_and_option_is_still_there(paceline, stored):
    helps = help_of_every_command()
    for line in (paceline.folder / "options.txt").read_text().splitlines():
        command, options = line.split(":")
        assert set(options.split()) <= options_in(helps[tuple(command.split()[1:])]), command
