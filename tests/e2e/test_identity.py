"""What counts as the same: a cache's keys, toolchains, and a bundle's files."""

import functools
import hashlib
import random
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import ADD, compiler_of, in_own_mounts, timed, tools_of, write_safetensors, write_weights

SEED = 15


def assert_each_change_misses(paceline, section, settings, changes, suite, *options):
    """Makes the changes one after another, in a seeded order.

    A change gets a random number, and edits a file or returns new `settings` for the `suite`. After each, the
    cache must gain an entry in `section`. After none, it must not.
    """
    numbers = random.Random(SEED)

    def entries():
        paceline.write("paceline.toml", suite.format(**settings))
        assert paceline("build", "--out=.", *options).code == 0
        return len(list(paceline.cache.glob(f"{section}/*")))

    count = entries()
    for name in numbers.sample(sorted(changes), len(changes)):
        assert entries() == count, f"nothing changed, before {name}"
        changed = changes[name](numbers.randrange(1000, 9999))
        settings.update(changed if isinstance(changed, dict) else {})
        count, earlier = entries(), count
        assert count > earlier, name


def append(file, text):
    with open(file, "a") as opened:
        opened.write(text)


def copy_of_compiler(paceline):
    return shutil.copytree(compiler_of("3.14.0"), paceline.folder / "compiler")


def test_each_input_of_a_module_counts(paceline):
    libraries = copy_of_compiler(paceline) / "iree/compiler/_mlir_libs"
    cpuinfo = paceline.write("cpuinfo", Path("/proc/cpuinfo").read_text())
    paceline.prefix = in_own_mounts('mount --bind cpuinfo /proc/cpuinfo && exec "$@"')
    write_weights(paceline, "w.safetensors", 0)
    paceline.write("paceline-out/objects/first.o", "")
    suite = """
    targets.t.flags = ['--iree-opt-const-expr-max-size-increase-threshold={target}']
    [models.m]
    source = 'add.mlir'
    flags = [
      '--iree-parameter-import=model=w.safetensors',
      '--iree-parameter-import-maximum-size={model}',
      '--iree-hal-executable-object-search-path=paceline-out/objects',
    ]
    """
    changes = {
        "the source": lambda n: paceline.write("add.mlir", f"{ADD}// {n}"),
        "a flag of the target": lambda n: {"target": n},
        "a flag of the model": lambda n: {"model": n},
        "a file below --out that a flag names": lambda n: write_weights(paceline, "w.safetensors", n),
        "a file in a folder that a flag names": lambda n: paceline.write(
            "paceline-out/objects/first.o", str(n)
        ),
        "a new file in that folder": lambda n: paceline.write(f"paceline-out/objects/{n}.o", ""),
        "the compiler's program": lambda n: append(libraries / "iree-compile", str(n)),
        "its library": lambda n: append(libraries / "libIREECompiler.so", str(n)),
        "its linker": lambda n: append(libraries / "iree-lld", str(n)),
        "the CPU": lambda n: cpuinfo.write_text(cpuinfo.read_text().replace(" sse2 ", f" sse2 x{n} ")),
    }
    settings = {"target": 512, "model": 1}
    assert_each_change_misses(paceline, "modules", settings, changes, suite, "--compiler=compiler")
    shutil.rmtree(paceline.folder / "compiler")


def test_each_input_of_a_generator_counts(paceline):
    files = ["script.sh", "in_option.txt", "in_line.txt", "with blank.txt", "listed.txt", "folder/a.txt"]
    for name in files:
        paceline.write(name, "")
    suite = """
    [models.m.generate]
    command = ['sh', '-c', 'sh script.sh <in_line.txt "with blank.txt" >log.txt; cp add.mlir {{out}}',
               '--config=in_option.txt', '{word}']
    depends = ['listed.txt', 'folder']
    output = '{output}.mlir'
    """
    changes = {
        name: functools.partial(lambda name, n: paceline.write(name, f"echo {n}"), name) for name in files
    }
    changes["a new file in the folder"] = lambda n: paceline.write(f"folder/{n}.txt", "")
    changes["a word"] = lambda n: {"word": n}
    changes["the output"] = lambda n: {"output": n}
    assert_each_change_misses(paceline, "generated", {"word": "w", "output": "m"}, changes, suite)


def test_each_input_of_a_stored_tensor_counts(paceline):
    arguments = ", ".join(f"%{name}: tensor<?xf32>" for name in "abcd")
    paceline.write("m.mlir", f"func.func @f({arguments}) -> tensor<?xf32> {{ return %a : tensor<?xf32> }}")
    suite = """
    [models.m]
    source = 'm.mlir'
    inputs = ['{size}xf32=random:0..{top}', '3000xf32={literal}', '@swapped.npy', '@all.safetensors::{name}']
    """
    changes = {
        "a size": lambda n: {"size": n},
        "a range": lambda n: {"top": n},
        "a long literal": lambda n: {"literal": "1 " * 2999 + str(n)},
        "a .npy file": lambda n: np.save(paceline.folder / "swapped.npy", np.full(4, n, ">f4")),
        "an archive": lambda n: write_safetensors(paceline, "all.safetensors", x=[n], y=[-n]),
        "the tensor in it": lambda _: {"name": "y"},
    }
    for file in ("a .npy file", "an archive"):
        changes[file](1)
    settings = {"size": 4, "top": 1, "literal": "1 " * 3000, "name": "x"}
    assert_each_change_misses(paceline, "inputs", settings, changes, suite)


def test_each_input_of_a_download_counts(paceline):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=paceline.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        suite = f"models.m.source = 'http://127.0.0.1:{server.server_port}/add.mlir?v={{version}}'\n"
        suite += "models.m.sha256 = '{sha256}'"

        def publish(number):
            return {
                "sha256": hashlib.sha256(
                    paceline.write("add.mlir", f"{ADD}// {number}").read_bytes()
                ).hexdigest()
            }

        changes = {"the URL": lambda n: {"version": n}, "the hash": publish}
        assert_each_change_misses(paceline, "downloads", {"version": 0, **publish(0)}, changes, suite)
        server.shutdown()


ONNX_SCRIPT = """
import os, sys, numpy, onnx
from onnx import helper as h
value = lambda name: [h.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [512])]
weights = onnx.numpy_helper.from_array(numpy.full(512, float(sys.argv[2]), 'f4'), 'w')
graph = h.make_graph([h.make_node('Add', ['x', 'w'], ['y'])], 'g' + sys.argv[1], value('x'), value('y'), [weights])
model = h.make_model(graph, opset_imports=[h.make_opsetid('', 17)], ir_version=8)
if os.path.exists('m.data'): os.remove('m.data')
onnx.save(model, 'm.onnx', save_as_external_data=True, location='m.data', size_threshold=0)
"""


@pytest.mark.slow
def test_each_input_of_an_import_and_of_a_reference_counts(paceline):
    paceline.write("make.py", ONNX_SCRIPT)
    made = "command = ['python', '-c', 'open(r\"{out}\", \"w\").write(open(\"add.mlir\").read())']"
    paceline.write("first.toml", f"[models.m.generate]\n{made}\npackages = ['onnx']\noutput = 'm.mlir'")
    assert paceline("build", "first.toml", "--out=first").code == 0
    (python,) = paceline.cache.glob("python/*/bin/python")
    model = {"graph": 0, "weight": 1}

    def save(**changed):
        model.update(changed)
        subprocess.check_call([python, "make.py", *map(str, model.values())], cwd=paceline.folder)

    def upgrade(package, number):
        for folder in paceline.cache.glob(f"python/*/lib/*/site-packages/{package}-*.dist-info"):
            folder.rename(folder.with_name(f"{package}-{number}.dist-info"))

    upgrade("onnx", 1)
    assert "generating" in paceline("build", "first.toml", "--out=first").err

    save()
    importer = copy_of_compiler(paceline) / "iree/compiler/extras/onnx_importer.py"
    suite = """
    [models.m]
    source = 'm.onnx'
    import_flags = ['--num-elements-threshold={flag}']
    inputs = ['512xf32={input}']
    reference.runtime = 'onnxruntime'
    """
    settings = {"flag": 1, "input": 1}
    of_both = {"the model": lambda n: save(graph=n), "its weights": lambda n: save(weight=n)}
    of_import = {
        "a flag": lambda n: {"flag": n},
        "the importer": lambda n: append(importer, f"# {n}\n"),
        "the version of onnx": lambda n: upgrade("onnx", n),
    }
    assert_each_change_misses(
        paceline, "imports", settings, of_both | of_import, suite, "--compiler=compiler"
    )
    of_reference = {
        "the model": lambda n: save(graph=n + 1),
        "its weights": lambda n: save(weight=n + 1),
        "an input": lambda n: {"input": n},
        "the version of ONNX Runtime": lambda n: upgrade("onnxruntime", n),
    }
    assert_each_change_misses(paceline, "inputs", settings, of_reference, suite, "--compiler=compiler")

    # As in the hub's own cache, where every file is a link to a blob.
    for name in ("m.onnx", "m.data"):
        blob = paceline.write(f"blobs/{name[2:]}", (paceline.folder / name).read_bytes())
        paceline.write("snapshot/README", "").with_name(name).symlink_to(blob)
    run = paceline.run("snapshot/m.onnx", "--input=512xf32=1", f"--expected=512xf32={model['weight'] + 1}")
    assert (run.code, run.case["verification"]["status"]) == (0, "match")
    shutil.rmtree(paceline.folder / "compiler")


def behind_launchers(paceline, side):
    """An install tree whose bin/ is the same text on every side."""
    for name, tool in tools_of("3.14.0").items():
        paceline.script(f"{side}/bin/{name}", f'exec "$(dirname "$0")/../libexec/{name}" "$@"')
        paceline.script(f"{side}/libexec/{name}", f'exec {tool} "$@"')


def test_two_compilers_behind_one_launcher_are_two(paceline):
    compiler = tools_of("3.14.0")["iree-compile"]
    for side in ("base", "head"):
        behind_launchers(paceline, side)
    arguments = [
        "compare",
        "add.mlir",
        "--base=./base",
        "--head=./head",
        "--metric=module_size",
        "--trace=off",
    ]
    assert paceline(*arguments).case["comparisons"][0]["verdict"] == "same"

    paceline.script("head/libexec/iree-compile", f'exec {compiler} "$@" --iree-llvmcpu-debug-symbols=false')
    run = paceline(*arguments)
    assert run.case["comparisons"][0]["verdict"] == "faster"
    assert "is a launcher" in run.err


def test_two_runtimes_behind_one_launcher_are_measured(paceline):
    for side, ms in [("base", 1), ("head", 7)]:
        behind_launchers(paceline, side)
        name = "iree-benchmark-module"
        timed(paceline, f"{side}/libexec/{name}", f"ms={ms}", tools_of("3.14.0")[name])
    sides = ["--compiler=3.14.0", "--base=./base", "--head=./head"]
    run = paceline("compare", "add.mlir", *sides, "--budget=1ms", "--trace=off")
    assert (run.code, run.case["comparisons"][0]["ratio"]) == (1, pytest.approx(7))


def test_a_runtimes_libraries_are_part_of_it(paceline):
    tools = tools_of("3.14.0")
    paceline.script("runtime/iree-run-module", f'exec {tools["iree-run-module"]} "$@"')
    paceline.write(
        "main.c",
        f"""#include <unistd.h>
        int version(void);
        int main(int count, char** words) {{ return version() + execv("{tools["iree-benchmark-module"]}", words); }}""",
    )
    identities = []
    for version in (1, 1, 2):
        paceline.write("library.c", f"int version(void) {{ return {version}; }}")
        build = "gcc -shared -fPIC library.c -o runtime/libruntime.so && { test -e runtime/iree-benchmark-module ||"
        build += " gcc main.c -Lruntime -lruntime '-Wl,-rpath,$ORIGIN' -o runtime/iree-benchmark-module; }"
        subprocess.check_call(build, shell=True, cwd=paceline.folder)
        run = paceline.run("add.mlir", "--runtime=./runtime", "--trace=off")
        identities.append(run.case["setup"]["runtime_sha256"])
    assert identities[0] == identities[1] != identities[2]


def test_devices_that_differ_only_in_their_hooks_are_refused(paceline):
    devices = "devices.x.before = ['true']\ndevices.y.before = ['sleep', '0']"
    paceline.write("paceline.toml", f"models.m.source = 'add.mlir'\n{devices}")
    run = paceline("compare", "--base-device=x", "--head-device=y")
    assert run.code == 2
    assert "differ only in `before` and `after`" in run.failure["message"]


def test_each_file_of_a_bundle_is_held_to_its_hash(paceline, data):
    np.save(paceline.folder / "x.npy", np.ones(4, np.float32))
    np.save(paceline.folder / "y.npy", np.full(4, 3, np.float32))
    write_weights(paceline, "w.safetensors", 2)
    values = ["--input=@x.npy", "--expected=@y.npy", "--parameters=model=w.safetensors"]
    assert paceline("build", data / "cases/weights/model.mlir", *values, "--out=bundle").code == 0
    files = list(paceline.folder.glob("bundle/files/*"))
    assert len(files) == 4
    for file in files:
        right = file.read_bytes()
        file.unlink()
        file.write_bytes(right[:-1] + bytes([right[-1] ^ 1]))
        run = paceline.run("bundle", "--trace=off")
        assert run.code == 2
        assert f"{file.name} is not the file that the bundle was built with" in run.failure["message"]
        file.write_bytes(right)
    assert paceline.run("bundle", "--trace=off").code == 0


def test_a_bundle_says_which_commands_it_runs(paceline):
    paceline.write("paceline.toml", "models.m.source = 'add.mlir'\ndevices.d.wrapper = ['nice', '-n1']")
    assert paceline("build", "--out=bundle").code == 0
    assert "run these commands: nice -n1" in paceline.run("bundle", "--trace=off").err
