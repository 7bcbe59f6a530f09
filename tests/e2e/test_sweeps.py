"""One model at several sizes, and one device with several numbers of cores."""

import os

from conftest import ADD

SUITE = """
[models.add]
source = 'any.mlir'
sweep = { size = [4, 4096] }
inputs = ['{size}xf32=1', '{size}xf32=2']
expected = ['{size}xf32=3']
items = '{size} sums'

[devices.pinned]
sweep = { cores = [1, 2] }
cores = CORES
"""


def test_each_point_is_a_case_and_each_series_gets_a_table_and_a_plot(paceline):
    cores = sorted(os.sched_getaffinity(0))[:2]
    paceline.write("any.mlir", ADD.replace("4x", "?x"))
    paceline.write("paceline.toml", SUITE.replace("CORES", str(cores)))
    run = paceline.run("--trace=off")
    assert list(run.cases) == [
        f"add@size={n}/cpu/pinned@cores={count}" for n in (4, 4096) for count in (1, 2)
    ]
    assert [case["rate"]["items"] for case in run.cases.values()] == [4, 4, 4096, 4096]
    assert {case["verification"]["status"] for case in run.cases.values()} == {"match"}
    assert sum(not case["compile"]["cached"] for case in run.cases.values()) == 1
    for count in (1, 2):
        command = run.cases[f"add@size=4/cpu/pinned@cores={count}"]["commands"][-1]
        assert f"--task_topology_cpu_ids={','.join(map(str, cores[:count]))} " in command + " "
    assert "add/cpu/pinned@cores=2: scaling with size" in run.out
    assert "add@size=4096/cpu/pinned: scaling with cores" in run.out
    assert (run.folder / "report.html").read_text().count("<svg") == 4
