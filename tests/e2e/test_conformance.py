"""`paceline test` on the real ONNX operator cases, and on faults."""

import csv
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from conftest import ADD, CPU, RUN_TIMEOUTS, add_case, compiler_of, runtime_of

RUN_MODULE = runtime_of("3.14.0") / "iree/_runtime_libs/iree-run-module"
BROKEN = ADD.replace("return %r : tensor<4xf32>", "return")
VULKAN = {
    "iree_compile_flags": ["--iree-hal-target-device=vulkan"],
    "iree_run_module_flags": ["--device=vulkan"],
}


def run_suite(paceline, *options, config=None, **env):
    if config is not None or not (paceline.folder / "cpu.json").exists():
        paceline.write("cpu.json", json.dumps(CPU | (config or {}), indent=2) + "\n")
    return paceline("test", "suite", "--config=cpu.json", *options, **env)


def outcomes(run):
    return {name.rsplit("/", 1)[0]: case["outcome"] for name, case in run.cases.items()}


def faulty_runtime(paceline, fault):
    """The real tool, behind a shell fragment that sees every call but the one for --help."""
    for tool in ("iree-run-module", "iree-benchmark-module"):
        paceline.script(
            f"faulty/{tool}", f'[ "$1" = --help ] || {{\n{fault}\n}}\nexec {RUN_MODULE.with_name(tool)} "$@"'
        )
    return "--runtime=faulty"


def run_repro(folder, tmp_path):
    """In an empty folder, with nothing but the wheels' tools."""
    moved = shutil.copytree(folder, tmp_path / "elsewhere", dirs_exist_ok=True)
    tools = f"{compiler_of('3.14.0')}/iree/compiler/_mlir_libs:{RUN_MODULE.parent}:/usr/bin:/bin"
    return subprocess.run([moved / "repro.sh"], env={"PATH": tools}, capture_output=True, text=True)


@pytest.mark.slow
def test_a_sample_has_the_outcomes_of_the_upstream_harness_and_its_config_can_be_kept(
    paceline, external_data
):
    suite = external_data / "onnx-ops"
    with open(suite / "upstream-outcomes-3.14.0.tsv") as table:
        upstream = {row["case"]: row["outcome"] for row in csv.DictReader(table, delimiter="\t")}
    sample = list(upstream)[::12] + [
        name for name, outcome in upstream.items() if outcome in ("fail", "skip")
    ]
    config = shutil.copyfile(suite / "onnx_ops_cpu_llvm_sync_O0.json", paceline.folder / "cpu.json")
    arguments = ["test", suite, f"--config={config}", *(f"--filter={name}/cpu" for name in sample)]
    files_before = sum(len(files) for _, _, files in os.walk(suite))

    first = paceline(*arguments, "--update-config", "--accept-new-failures")
    assert outcomes(first) == {name: upstream[name] for name in sample}
    assert set(outcomes(first).values()) == {"pass", "xfail", "xpass", "fail", "skip"}
    assert first.code == 1
    assert sum(len(files) for _, _, files in os.walk(suite)) == files_before

    updated = config.read_text()
    assert updated == json.dumps(json.loads(updated), indent=2) + "\n"
    assert paceline(*arguments, "--update-config", "--accept-new-failures").code == 0
    assert config.read_text() == updated


@pytest.mark.slow
def test_vulkan_gets_a_clean_baseline(paceline, external_data):
    paceline.write("vulkan.json", json.dumps(CPU | VULKAN))
    arguments = ["test", external_data / "onnx-ops", "--config=vulkan.json", "--shard=1/60"]
    first = paceline(*arguments, "--update-config", "--accept-new-failures")
    assert set(outcomes(first).values()) == {"pass", "fail"}
    assert paceline(*arguments).code == 0


def test_vulkan_runs_under_the_leak_sanitizer(paceline):
    add_case(paceline, "a")
    # lavapipe seems to leak if it is unloaded before the check.
    run = run_suite(paceline, "--sanitize=leak", config=VULKAN)
    assert run.case["outcome"] == "pass"
    assert "liblsan" in run.case["commands"][-1]


def test_each_list_means_what_it_means_upstream(paceline):
    for name in ("right", "mended", "skipped"):
        add_case(paceline, name)
    for name in ("wrong", "known_wrong", "further", "unrun"):
        add_case(paceline, name, expected="4")
    for name in ("known_broken", "earlier"):
        add_case(paceline, name, source=BROKEN)
    lists = {
        "skip_compile_tests": ["skipped"],
        "skip_run_tests": ["unrun"],
        "expected_compile_failures": ["further", "gone", "known_broken"],
        "expected_run_failures": ["earlier", "known_wrong", "mended"],
    }
    run = run_suite(paceline, config=lists)
    assert outcomes(run) == {
        **dict.fromkeys(["right", "unrun"], "pass"),
        **dict.fromkeys(["wrong", "further", "earlier"], "fail"),
        **dict.fromkeys(["known_wrong", "known_broken"], "xfail"),
        "mended": "xpass",
        "skipped": "skip",
    }
    assert "4 of 4 elements wrong" in run.cases["wrong/cpu"]["failure"]["message"]
    assert "2 changed stage" in run.out and "1 name with no case: gone" in run.out
    suite = ElementTree.parse(run.folder / "junit.xml").getroot()[0]
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["9", "4", "3"]

    assert outcomes(run_suite(paceline, "--ignore-xfails"))["known_wrong"] == "fail"
    assert outcomes(run_suite(paceline, "--skip-all-runs"))["wrong"] == "pass"

    before = (paceline.folder / "cpu.json").read_text()
    assert '-    "mended"' in run_suite(paceline, "--diff").out
    assert (paceline.folder / "cpu.json").read_text() == before
    assert "would also list earlier, wrong" in run_suite(paceline, "--update-config").err
    assert json.loads((paceline.folder / "cpu.json").read_text()) == CPU | lists | {
        "expected_compile_failures": ["gone", "known_broken"],
        "expected_run_failures": ["earlier", "further", "known_wrong"],
    }

    add_case(paceline, "known_wrong", inputs=["5xf32=1", "4xf32=2"])
    assert "now fail in another way" in run_suite(paceline).out


def test_strict_adds_our_comparer(paceline):
    add_case(paceline, "nan", inputs=["4xf32=nan", "4xf32=2"])
    assert run_suite(paceline, "--iree=3.11.0").code == 0
    assert run_suite(paceline, "--iree=3.11.0", "--strict").failure["kind"] == "mismatch"


def test_strict_leaves_the_stock_tools_verdict_where_it_has_nothing_to_compare(paceline):
    add_case(paceline, "ignored")
    flags = "--input=4xf32=1\n--input=4xf32=2\n--expected_output=(ignored)\n"
    paceline.write("suite/ignored/run_module_io_flags.txt", flags)
    assert run_suite(paceline, "--strict").case["verification"] == run_suite(paceline).case["verification"]


def test_a_hang_and_a_crash_cost_one_case_each_and_the_hang_is_skipped_from_then_on(paceline, data):
    add_case(paceline, "fine")
    add_case(paceline, "hang", None, (data / "cases/hang/model.mlir").read_text(), ["i32=0"])
    lookup = (data / "cases/out-of-range-index/model.mlir").read_text()
    add_case(paceline, "crash", None, lookup, ["8xf32=1", "4xi64=1000000000000"])
    listed = {"expected_run_failures": ["hang"]}
    for timeout in RUN_TIMEOUTS:
        run = run_suite(paceline, timeout, "--retries=0", "--update-config", config=listed)
        if run.timeouts == ["hang"]:
            break
    assert outcomes(run) == {"crash": "fail", "fine": "pass", "hang": "fail"}
    assert "1 run crash, 1 timeout in run" in run.out
    config = json.loads((paceline.folder / "cpu.json").read_text())
    assert (config["skip_run_tests"], config["expected_run_failures"]) == (["hang"], [])


def test_a_listed_case_that_hangs_once_is_flaky_and_stays_listed(paceline):
    add_case(paceline, "a", expected="4")
    hang = paceline.folder / "hang"
    once = faulty_runtime(paceline, f"! rm {hang} 2>/dev/null || sleep 600")
    for timeout in RUN_TIMEOUTS:
        hang.touch()
        run = run_suite(paceline, once, timeout, "--update-config", config={"expected_run_failures": ["a"]})
        if run.case["outcome"] == "flaky" or not run.timeouts:
            break
    assert run.case["outcome"] == "flaky"
    assert "needs no change" in run.err


def test_a_source_that_no_longer_parses_can_be_expected_to_fail(paceline):
    add_case(paceline, "a", source=ADD.replace("addf", "nonsense"))
    assert run_suite(paceline, config={"expected_compile_failures": ["a"]}).case["outcome"] == "xfail"


def test_cases_that_failed_last_time_run_first(paceline):
    add_case(paceline, "a")
    add_case(paceline, "z", expected="4")
    for place in (2, 1):
        assert re.search(rf"\[{place}/2[^]]*\] z/cpu", run_suite(paceline, "-j1").err)


def test_a_flood_of_any_bytes_and_a_left_over_grandchild_do_no_harm(paceline):
    add_case(paceline, "a<&>")
    fault = "setsid sleep 600 & head -c 200000000 /dev/urandom >&2; printf '\\n\\357\\277\\276]]>\\0\\33\\377<' >&2; exit 1"
    run = run_suite(paceline, faulty_runtime(paceline, fault), "--retries=0")
    assert (run.folder / run.failure["log"]).stat().st_size < 2e6
    assert "]]>" in ElementTree.parse(run.folder / "junit.xml").find(".//failure").text


def test_a_seeded_flake_is_flaky_and_has_a_rate(paceline):
    add_case(paceline, "a")
    count = paceline.folder / "count"
    every_third = faulty_runtime(
        paceline, f"echo >> {count}; [ $(($(wc -l < {count}) % 3)) != 1 ] || kill -SEGV $$"
    )
    run = run_suite(paceline, every_third)
    assert (run.code, run.case["outcome"], run.failure["kind"]) == (0, "flaky", "crash")
    assert "failed to run in 3 of 9 attempts" in run_suite(paceline, every_third, "--repeat=9").out


@pytest.mark.parametrize("command", ["test", "run"])
def test_sanitizer_reports_count_even_with_exit_0_and_its_own_crash_is_a_flake(paceline, data, command):
    add_case(paceline, "a")

    def under(fault):
        runtime = faulty_runtime(paceline, fault)
        return run_suite(paceline, runtime) if command == "test" else paceline.run("suite/a", runtime)

    logs = data / "failure-logs"
    run = under(f"cat {logs}/ubsan-recover.stderr >&2")
    assert (run.code, run.failure["kind"]) == (1, "sanitizer")
    run = under(
        f"! mkdir {paceline.folder}/once 2>/dev/null || {{ cat {logs}/lsan-fatal-ptrace.stderr >&2; exit 23; }}"
    )
    assert (run.code, run.case["outcome"]) == (0, "flaky")
    assert under(f"cat {logs}/lsan-fatal-ptrace.stderr >&2; exit 23").code == 3


def test_a_real_leak_in_a_plugin_is_a_library_leak_and_can_be_suppressed(paceline):
    source = paceline.write(
        "leaky.c",
        "#include <stdlib.h>\n__attribute__((constructor)) void lose_some(void) { for (int i = 0; i < 9; ++i) malloc(99); }\n"
        "int vk_icdNegotiateLoaderICDInterfaceVersion(void) { return -9; }",
    )
    subprocess.run(
        ["cc", "-w", "-shared", "-fPIC", source, "-o", paceline.folder / "libleaky.so"], check=True
    )
    manifest = {
        "file_format_version": "1.0.0",
        "ICD": {"library_path": "./libleaky.so", "api_version": "1.3.0"},
    }
    driver = {"VK_ADD_DRIVER_FILES": str(paceline.write("leaky.json", json.dumps(manifest)))}
    arguments = ["add.mlir", "--device=vulkan", "--sanitize=leak"]
    assert paceline.run(*arguments, **driver).failure["signature"].startswith("library-leak: in lose_some")
    paceline.write("known.supp", "leak:libleaky.so\n")
    assert paceline.run(*arguments, LSAN_OPTIONS="suppressions=known.supp", **driver).code == 0


def test_the_address_sanitizer_passes_a_healthy_case_and_reports_a_wild_read(paceline, data):
    add_case(paceline, "fine")
    lookup = (data / "cases/out-of-range-index/model.mlir").read_text()
    add_case(paceline, "wild", None, lookup, ["8xf32=1", "4xi64=1000000000000"])
    fine, wild = run_suite(paceline, "--sanitize=address", "--retries=0").cases.values()
    assert fine["outcome"] == "pass" and "libasan" in fine["commands"][-1]
    assert (wild["outcome"], wild["failure"]["kind"]) == ("fail", "sanitizer")


def test_a_repro_shows_the_failure_with_stock_tools(paceline, tmp_path):
    add_case(paceline, "wrong", expected="4")
    run = run_suite(paceline)
    shown = run_repro(run.folder / run.case["repro"], tmp_path)
    assert (shown.returncode, "[FAILED]" in shown.stdout) == (1, True)
    assert "pip install" not in shown.stderr

    script = run.folder / run.case["repro"] / "repro.sh"
    bare = subprocess.run(script, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
    assert bare.returncode == 127 and "pip install iree-base-compiler==3.14.0" in bare.stderr

    paceline.write("sub.mlir", ADD.replace("addf", "subf"))
    run = paceline("compare", "add.mlir", "sub.mlir")
    base, head = run_repro(run.folder / run.case["repro"], tmp_path).stdout.split("== head")
    assert "[FAILED]" in head and "[FAILED]" not in base


def test_a_bad_config_names_its_line(paceline):
    add_case(paceline, "a")
    paceline.write(
        "cpu.json",
        '{\n  iree_compile_flags: [], iree_run_module_flags: [],\n  "expected_run_failure": [],\n}',
    )
    run = run_suite(paceline)
    assert run.code == 2
    assert "cpu.json:3: unknown key 'expected_run_failure'; did you mean" in run.err
