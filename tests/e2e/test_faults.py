import signal

import pytest
from conftest import ADD, compiler_of, is_hanging, wait_until


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_the_results_so_far_and_leaves_no_process(paceline, data, number):
    paceline.write(
        "paceline.toml",
        f"""
        models.add.source = 'add.mlir'
        models.hang = {{ source = '{data}/cases/hang/model.mlir', inputs = ['i32=0'] }}
        """,
    )
    process = paceline.start("run", "--budget=1ms")
    wait_until(lambda: is_hanging(paceline))
    process.send_signal(number)
    run = paceline.finish(process)
    assert run.code == -number
    assert run.record["complete"] is False
    assert run.case["latency"]["median_ns"] > 0
    if number == signal.SIGKILL:
        wait_until(lambda: not paceline.processes())
        paceline.run("add.mlir")
    assert list((paceline.cache / "tmp").iterdir()) == []


@pytest.mark.parametrize("output", ["output0.npy", "benchmark.json"])
def test_an_output_that_a_full_disk_leaves_empty_is_a_disk_fault(paceline, output):
    paceline.script("full", f'"$@" && if [ -f {output} ]; then : > {output}; fi')
    paceline.write(
        "paceline.toml",
        "models.add = { source = 'add.mlir', inputs = ['4xf32', '4xf32'], expected = ['4xf32'] }\n"
        "devices.d.wrapper = ['./full']",
    )
    run = paceline.run()
    assert (run.code, run.failure["kind"], run.case["latency"]) == (3, "disk", None)


def test_no_compile_overlaps_a_measurement_of_another_process(paceline):
    log = paceline.folder / "log"
    compiler = compiler_of("3.14.0") / "iree/compiler/_mlir_libs/iree-compile"
    logged = f'case "$*" in *{{0}}*) echo {{1}} >> {log}; {{2}} "$@"; echo end >> {log};; *) exec {{2}} "$@";; esac'
    paceline.script("tree/tools/iree-compile", logged.format("model.mlir", "compile", compiler))
    paceline.script("wrap", logged.format("--benchmark_out", "measure", ""))
    for name in "ab":
        suite = "devices.d.wrapper = ['./wrap']\n"
        for index in range(1 if name == "a" else 5):
            paceline.write(f"{name}{index}.mlir", ADD.replace("@add", f"@{name}{index}"))
            suite += f"models.m{index}.source = '{name}{index}.mlir'\n"
        paceline.write(f"{name}.toml", suite)
    started = [
        paceline.start("run", f"{name}.toml", "--compiler=tree", "-j1", "--budget=0.3s") for name in "ab"
    ]
    assert [paceline.finish(process).code for process in started] == [0, 0]

    events = log.read_text().split()
    assert events.count("compile") == 6
    for position, event in enumerate(events):
        if event == "measure":
            assert events[:position].count("end") * 2 == position  # everything before it had ended
            assert events[position + 1] == "end"
