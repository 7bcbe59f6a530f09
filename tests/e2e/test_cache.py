import shutil

from conftest import ADD, compiler_of

SUITE = """
models.a.source = 'a.mlir'
models.b.source = 'b.mlir'
targets.x.flags = ['--iree-llvmcpu-loop-unrolling']
targets.y.flags = ['{flag}']
"""


def compiled(run):
    assert run.code == 0
    return sorted(name[:3] for name, case in run.cases.items() if not case["compile"]["cached"])


def test_only_what_changed_is_compiled_again(paceline):
    paceline.write("a.mlir", ADD)
    paceline.write("b.mlir", ADD.replace("addf", "mulf"))
    paceline.write("paceline.toml", SUITE.format(flag="--iree-opt-level=O1"))
    assert compiled(paceline.run()) == ["a/x", "a/y", "b/x", "b/y"]
    paceline.write("a.mlir", ADD)  # a newer file with the same content
    assert compiled(paceline.run()) == []
    paceline.write("b.mlir", ADD.replace("addf", "subf"))
    assert compiled(paceline.run()) == ["b/x", "b/y"]
    paceline.write("paceline.toml", SUITE.format(flag="--iree-opt-level=O2"))
    assert compiled(paceline.run()) == ["a/y", "b/y"]


def test_the_compilers_library_counts_by_content(paceline):
    tools = "iree/compiler/_mlir_libs"
    copy = shutil.copytree(compiler_of("3.14.0") / tools, paceline.folder / "copy" / tools)
    assert compiled(paceline.run("add.mlir")) == ["add"]
    assert compiled(paceline.run("add.mlir", "--compiler=copy")) == []
    with open(copy / "libIREECompiler.so", "ab") as library:
        library.write(b"changed")
    assert compiled(paceline.run("add.mlir", "--compiler=copy")) == ["add"]
    shutil.rmtree(copy)


def test_a_file_that_a_flag_names_counts_by_content(paceline):
    spec = """module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) { transform.yield }
    }"""
    flag = "--flag=--iree-preprocessing-transform-spec-filename=spec.mlir"
    for text, expected in [(spec, ["add"]), (spec, []), (spec + "// edited", ["add"])]:
        paceline.write("spec.mlir", text)
        assert compiled(paceline.run("add.mlir", flag)) == expected


def test_dump_flags_and_no_cache_compile_afresh(paceline):
    paceline.run("add.mlir")
    assert compiled(paceline.run("add.mlir", "--no-cache")) == ["add"]
    for _ in range(2):
        assert compiled(paceline.run("add.mlir", "--flag=--iree-hal-dump-executable-sources-to=dump")) == [
            "add"
        ]
        shutil.rmtree(paceline.folder / "dump")  # fails if the dump is missing


def test_a_damaged_module_is_compiled_again(paceline):
    paceline.run("add.mlir")
    (module,) = paceline.cache.glob("modules/*/model.vmfb")
    module.write_bytes(module.read_bytes()[:-100])
    assert compiled(paceline.run("add.mlir")) == ["add"]


def test_a_refusal_is_cached_but_a_timeout_is_not(paceline):
    paceline.write("bad.mlir", ADD.replace("return %r : tensor<4xf32>", "return"))
    first, second = paceline.run("bad.mlir"), paceline.run("bad.mlir", "--compile-timeout=1ms")
    assert first.failure == second.failure
    assert (first.code, first.failure["stage"], first.failure["kind"]) == (1, "compile", "error")
    assert "bad.mlir:3:3: error" in first.failure["message"]
    assert "error:" in (second.folder / second.failure["log"]).read_text()

    assert paceline.run("add.mlir", "--compile-timeout=1ms").failure["kind"] == "timeout"
    assert paceline.run("add.mlir", "--memory-limit=30MB").failure["kind"] == "out-of-memory"
    assert compiled(paceline.run("add.mlir")) == ["add"]


def test_stats_and_prune(paceline):
    paceline.run("add.mlir")
    (paceline.cache / "toolchains").unlink()  # borrowed, and not to be pruned
    assert ["modules", "1"] in [line.split()[:2] for line in paceline("cache", "stats").out.splitlines()]
    assert "Nothing to remove" in paceline("cache", "prune").out
    assert paceline("cache", "prune", "--all").code == 0
    assert list(paceline.cache.glob("*/*")) == []
