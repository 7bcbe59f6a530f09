import re
import shutil
import subprocess

import pytest
from conftest import compiler_of, runtime_of

TOOLS = {
    "iree-compile": compiler_of("3.11.0") / "iree/compiler/_mlir_libs",
    "iree-run-module": runtime_of("3.11.0") / "iree/_runtime_libs",
    "iree-benchmark-module": runtime_of("3.11.0") / "iree/_runtime_libs",
}


def link_wheels(packages):
    """Lays out both 3.11.0 wheels in one folder, as pip does."""
    (packages / "iree").mkdir(parents=True)
    for wheel in (compiler_of("3.11.0"), runtime_of("3.11.0")):
        for entry in [*wheel.glob("*.dist-info"), *wheel.glob("iree/*")]:
            (packages / entry.relative_to(wheel)).symlink_to(entry)


@pytest.mark.parametrize("layout", ["target", "venv", "build", "PATH"])
def test_each_layout_is_found_and_no_shim_is_run(paceline, layout):
    root = paceline.folder / "iree"
    if layout == "build":
        (root / "tools").mkdir(parents=True)
        for name, folder in TOOLS.items():
            (root / "tools" / name).symlink_to(folder / name)
    else:
        link_wheels(root if layout == "target" else root / "lib/python3.11/site-packages")
        for wheel in (compiler_of("3.11.0"), runtime_of("3.11.0")):
            shutil.copytree(wheel / "bin", root / "bin", dirs_exist_ok=True)
    run = (
        paceline.run("add.mlir", PATH=f"{root}/bin:/usr/bin")
        if layout == "PATH"
        else paceline.run("add.mlir", "--iree=iree")
    )
    assert run.code == 0
    assert run.record["toolchains"]["head"]["version"] == "3.11.0"
    assert not any("/bin/iree-" in command for command in run.case["commands"])


@pytest.mark.slow
def test_two_processes_install_a_release_once(paceline):
    install = ["toolchain", "install", "3.14.0", "--runtime-only", "--cache-dir=fresh"]
    runs = [paceline.finish(process) for process in [paceline.start(*install) for _ in range(2)]]
    assert [run.code for run in runs] == [0, 0]
    assert sum("installing iree-base-runtime" in run.err for run in runs) == 1
    assert paceline("toolchain", "list", "--cache-dir=fresh").out.splitlines()[1].split()[:2] == [
        "3.14.0",
        "runtime",
    ]


def test_a_release_in_the_cache_is_listed_and_not_installed_again(paceline):
    again = paceline("toolchain", "install", "3.11.0")
    assert (again.code, "installing" in again.err) == (0, False)
    (row,) = (line for line in paceline("toolchain", "list").out.splitlines() if line.startswith("3.11.0 "))
    assert "compiler" in row and "runtime" in row


def test_a_traced_runtime_is_refused_without_being_run(paceline):
    # Without the right to execute, the copies cannot reach a network even if this check breaks.
    for name in ("iree-run-module", "iree-benchmark-module"):
        paceline.write(
            f"traced/{name}", (runtime_of("3.14.0") / "iree/_runtime_libs_tracy" / name).read_bytes()
        )
    run = paceline.run("add.mlir", "--runtime=traced")
    assert run.code == 2
    assert "built with Tracy" in run.out


def test_doctor_says_what_the_toolchain_can_do_and_lists_the_others(paceline):
    run = paceline("doctor")
    sections = {section.splitlines()[0]: " ".join(section.split()) for section in run.out.split("\n\n")}
    assert run.code == 0
    assert "native profile yes" in sections["The toolchain in use: 3.14.0"]
    assert "3.1.0" in sections["Also in the cache"] and "3.11.0" in sections["Also in the cache"]
    assert re.search("native profile +no", paceline("doctor", "--iree=3.11.0").out)
    assert paceline("doctor", "--iree=nowhere").code == 3


@pytest.mark.slow
@pytest.mark.parametrize(("python", "release"), [("3.14", "3.8.0"), ("3.9", "3.14.0")])
def test_a_release_is_installed_even_if_it_has_no_wheel_for_this_python(paceline, python, release):
    paceline.own_toolchains()
    paceline.env["PIP_PYTHON_VERSION"] = python
    assert paceline("toolchain", "install", release, "--runtime-only").code == 0
    tool = paceline.cache / f"toolchains/runtime-{release}/iree/_runtime_libs/iree-run-module"
    assert "local-task" in subprocess.check_output([tool, "--list_drivers"], text=True)
    offered = paceline("toolchain", "install", "3.999.0", "--runtime-only").err
    assert "3.1.0" in offered and "3.14.0" in offered
