"""paceline removes only what it wrote, and only when the replacement is ready."""

import os

from conftest import CPU, add_case

WRONG = ["add.mlir", "--trace=off", "--input=4xf32=1", "--input=4xf32=2", "--expected=4xf32=9"]


def test_work_in_a_repro_folder_outlives_the_next_run(paceline):
    first = paceline.run(*WRONG, "--out=o")
    repro = first.folder / first.case["repro"]
    (repro / "reduced.mlir").write_text("an hour of work")
    (repro / "model.mlir").write_text("half an hour of work")
    second = paceline.run(*WRONG, "--out=o")
    assert (second.folder / second.case["repro"] / "repro.sh").exists()

    assert paceline.run("add.mlir", "--trace=off", "--out=o").code == 0
    assert list(repro.parent.iterdir()) == [repro]
    assert (repro / "reduced.mlir").read_text() == "an hour of work"
    assert (repro / "model.mlir").read_text() == "half an hour of work"
    assert (repro / "repro.sh").exists()


def test_a_folder_with_its_own_modules_can_be_used_again(paceline):
    for _ in range(2):
        assert paceline.run("add.mlir", "--trace=off", "--no-cache", "--out=o").code == 0
    mine = paceline.write("o/artifacts/mine.txt", "mine")
    assert paceline.run("add.mlir", "--trace=off", "--no-cache", "--out=o").code == 0
    assert paceline.run("add.mlir", "--trace=off", "--out=o").code == 0
    assert list(mine.parent.iterdir()) == [mine]


def test_a_folder_of_another_kind_is_refused(paceline):
    paceline.run("add.mlir", "--trace=off", "--out=o", "--history=h.db")
    paceline("build", "add.mlir", "--out=bundle")
    (paceline.folder / "current").symlink_to("bundle")
    (paceline.folder / "last").symlink_to("o")
    before = {file: file.read_bytes() for file in paceline.folder.glob("[ob]*/**/*.*")}
    for command in [
        ["history", "site", "--history=h.db", "--out=o"],
        ["run", "add.mlir", "--out=bundle"],
        ["run", "current", "--out=bundle"],
        ["compare", "last", "last", "--out=o"],
        ["run", "ad.mlir", "--out=o"],
    ]:
        assert paceline(*command).code == 2, command
        assert {file: file.read_bytes() for file in before} == before, command


def test_nothing_is_removed_through_a_link(paceline):
    precious = paceline.write("elsewhere/file", "precious")
    paceline.write("o/.paceline-files", "link/file\nlink\n../elsewhere/file\n")
    (paceline.folder / "o/link").symlink_to(precious.parent)
    assert paceline.run("add.mlir", "--trace=off", "--out=o").code == 0
    assert precious.read_text() == "precious"


def test_a_cache_neither_takes_over_a_folder_nor_removes_what_people_put_there(paceline):
    run = paceline.run("add.mlir", "--cache-dir=.")
    assert run.code == 2
    assert "give the cache an empty folder" in run.err

    paceline.run("add.mlir", "--trace=off")
    names = [
        "tmp/draft.txt",
        "notes/todo.txt",
        "python/export/main.py",
        "inputs/x.npy",
        "locks/a",
        "digests/b",
    ]
    files = {paceline.write(f"cache/{name}", "mine") for name in names}
    paceline.run("add.mlir", "--trace=off")
    paceline.own_toolchains()
    assert paceline("cache", "prune", "--all").code == 0
    assert {file for file in paceline.cache.glob("*/**/*") if file.is_file()} == files


def test_an_updated_config_keeps_its_mode_its_owner_and_its_other_name(paceline):
    add_case(paceline, "works")
    owner = 4242 if os.geteuid() == 0 else os.geteuid()
    for has_other_name in (False, True):
        config = paceline.write_json(f"cpu{has_other_name}.json", CPU | {"expected_run_failures": ["works"]})
        os.chown(config, owner, -1)
        config.chmod(0o640)
        if has_other_name:
            os.link(config, paceline.folder / "other.json")
        paceline("test", "suite", f"--config={config}", "--update-config")
        assert "works" not in config.read_text()
        assert (config.stat().st_mode & 0o777, config.stat().st_uid) == (0o640, owner)
    assert (paceline.folder / "other.json").read_text() == config.read_text()
