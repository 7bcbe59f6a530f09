"""A `match` is given only by a check that could have failed, and covers what a call does besides returning."""

import subprocess

import pytest
from conftest import ADD, CPU, add_case, path_of, tools_of

QUICK = ["--budget=1ms", "--trace=off", "--device=local-sync"]
INTEGERS = ADD.replace("f32", "i32").replace("addf", "addi")
# The made-up inputs lie in -1..1, where this is NaN throughout.
LOG = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<2.0> : tensor<4xf32>
  %d = arith.subf %a, %c : tensor<4xf32>
  %r = math.log %d : tensor<4xf32>
  return %r : tensor<4xf32>
}
"""
# It returns the old state, so its first call shows nothing of what it stores.
STATE = """util.global private mutable @s = dense<2.0> : tensor<4xf32>
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %s = util.global.load @s : tensor<4xf32>
  %n = arith.addf %s, %a : tensor<4xf32>
  util.global.store %n, @s : tensor<4xf32>
  return %s : tensor<4xf32>
}
"""


# An embedding times a mask, which gives 0 on made-up zeros.
LOOKUP = """func.func @main(%table: tensor<2xf32>, %ids: tensor<8xi32>, %mask: tensor<8xi32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %r = linalg.map ins(%ids, %mask : tensor<8xi32>, tensor<8xi32>) outs(%empty : tensor<8xf32>)
    (%id: i32, %kept: i32, %out: f32) {
      %index = arith.index_cast %id : i32 to index
      %row = tensor.extract %table[%index] : tensor<2xf32>
      %weight = arith.sitofp %kept : i32 to f32
      %product = arith.mulf %row, %weight : f32
      linalg.yield %product : f32
    }
  return %r : tensor<8xf32>
}
"""


# It stores a number at a position, and returns what the cache held before.
CACHE = """util.global private mutable @cache = dense<5.0> : tensor<4xf32>
func.func @main(%value: tensor<f32>, %position: i32) -> tensor<4xf32> {
  %x = tensor.extract %value[] : tensor<f32>
  %twice = arith.addf %x, %x : f32
  %zero = arith.constant 0 : index
  %index = arith.index_cast %position : i32 to index
  %old = util.global.load @cache : tensor<4xf32>
  %new = tensor.insert %x into %old[%index] : tensor<4xf32>
  util.global.store %new, @cache : tensor<4xf32>
  return %old : tensor<4xf32>
}
"""
# It gives 0 but for rounding, which grows with the fourth power of the input.
CANCELLING = """func.func @main(%a: tensor<64xf32>) -> tensor<64xf32> {
  %c = arith.constant dense<300.0> : tensor<64xf32>
  %square = arith.mulf %a, %a : tensor<64xf32>
  %fourth = arith.mulf %square, %square : tensor<64xf32>
  %large = arith.mulf %fourth, %c : tensor<64xf32>
  %sum = arith.addf %large, %a : tensor<64xf32>
  %again = arith.subf %sum, %large : tensor<64xf32>
  %r = arith.subf %again, %a : tensor<64xf32>
  return %r : tensor<64xf32>
}
"""


def compare(paceline, base, head, *options):
    return paceline(
        "compare", paceline.write("base.mlir", base), paceline.write("head.mlir", head), *QUICK, *options
    )


def on_integers(*operations):
    body = " : tensor<8xi64>\n".join(["%one = arith.constant dense<1>", *operations, "return %r", "}"])
    return "func.func @main(%a: tensor<8xi64>, %b: tensor<8xi64>) -> tensor<8xi64> {\n" + body


def verdict(run):
    return run.code, run.case["verification"]["status"]


def test_a_constant_zero_does_not_match_a_softmax(paceline, data):
    softmax, zeros = (data / f"cases/softmax/{name}.mlir" for name in ("softmax", "zeros"))
    assert verdict(paceline("compare", softmax, zeros, *QUICK)) == (1, "mismatch")
    generic = "--flag=--iree-llvmcpu-target-cpu=generic"
    assert verdict(paceline.run(softmax, "--reference=cpu", generic, "--trace=off")) == (0, "match")

    run = paceline("compare", softmax, zeros, *QUICK, "--atol=0.001")
    assert verdict(run) == (0, "unchecked")
    assert "a constant 0 would match too" in run.out


def test_a_product_does_not_match_a_sum_on_made_up_zeros(paceline):
    run = compare(paceline, INTEGERS, INTEGERS.replace("addi", "muli"))
    assert verdict(run) == (1, "mismatch")
    assert "on the made-up inputs 4xi32=random:1..3" in run.failure["message"]
    assert run.case["setup"]["inputs"] == ["4xi32=0", "4xi32=0"]  # those that would be timed

    assert verdict(compare(paceline, INTEGERS, INTEGERS.replace("%a, %b :", "%b, %a :"))) == (0, "match")
    given = compare(paceline, INTEGERS, INTEGERS.replace("addi", "muli"), "--input=4xi32", "--input=4xi32")
    assert verdict(given) == (0, "unchecked")


def test_zeros_that_give_more_than_zeros_still_do_not_suffice(paceline):
    product = on_integers("%p = arith.muli %a, %b", "%r = arith.addi %p, %one")
    bits = on_integers("%p = arith.andi %a, %b", "%r = arith.addi %p, %one")
    assert verdict(compare(paceline, product, bits)) == (1, "mismatch")


def test_made_up_indices_can_give_a_match_but_never_a_mismatch(paceline):
    assert verdict(compare(paceline, LOOKUP, LOOKUP.replace("%row, %weight", "%weight, %row"))) == (
        0,
        "match",
    )

    other = LOOKUP.replace("mulf %row, %weight", "mulf %weight, %weight")
    run = compare(paceline, LOOKUP, other)
    assert verdict(run) == (0, "unchecked")
    assert "may be out of range as indices or divisors; give real ones with --input" in run.out
    given = ["--input=2xf32=3 4", "--input=8xi32=1", "--input=8xi32=1"]
    assert verdict(compare(paceline, LOOKUP, other, *given)) == (1, "mismatch")


def test_a_bisection_names_a_version_that_it_could_not_check(paceline):
    compiler = tools_of("3.14.0")["iree-compile"]
    for version, operation in (("middle", "mulf %weight, %weight"), ("last", "addf %row, %weight")):
        other = paceline.write(f"{version}.mlir", LOOKUP.replace("mulf %row, %weight", operation))
        swap = (
            f'for word; do shift; case $word in *model.mlir) word={other};; esac; set -- "$@" "$word"; done'
        )
        paceline.script(f"{version}/bin/iree-compile", f'{swap}\nexec {compiler} "$@"')
    versions = ["--toolchain=3.14.0", "--toolchain=./middle", "--toolchain=./last", "--runtime=3.14.0"]
    run = paceline("bisect", paceline.write("lookup.mlir", LOOKUP), *versions)
    assert "has other outputs since ./last" in run.out
    assert "./middle: its output is unchecked: it differs from 3.14.0" in run.record["warnings"][0]


def test_made_up_divisors_are_not_blamed_on_the_case(paceline):
    product = on_integers("%d = arith.subi %one, %a", "%n = arith.addi %one, %b", "%r = arith.muli %n, %d")
    run = compare(paceline, product, product.replace("muli", "divsi"), "--iree=3.8.0")
    assert verdict(run) == (0, "unchecked")
    assert "fails on the made-up inputs 8xi64=random:0..1" in run.case["verification"]["reason"]


def test_further_inputs_that_the_base_cannot_take_are_left_out_aloud(paceline):
    product = on_integers("%d = arith.subi %one, %a", "%n = arith.addi %one, %b", "%r = arith.muli %n, %d")
    run = compare(paceline, product.replace("muli", "divsi"), product, "--iree=3.8.0")
    assert "base fails on the made-up inputs 8xi64=random:0..1" in run.out


def test_state_is_checked_on_further_indices_too(paceline):
    run = compare(paceline, CACHE, CACHE.replace("%old[%index]", "%old[%zero]"))
    assert verdict(run) == (0, "unchecked")
    assert "differs from base after a second call on the made-up inputs" in run.case["verification"]["reason"]
    assert verdict(compare(paceline, CACHE, CACHE.replace("%x into", "%twice into"))) == (1, "mismatch")


def test_a_result_that_is_only_rounding_is_unchecked(paceline):
    run = compare(paceline, CANCELLING, CANCELLING.replace("subf %again, %a", "subf %a, %again"))
    assert verdict(run) == (0, "unchecked")
    assert "within atol of 0" in run.case["verification"]["reason"]


def test_an_rtol_of_one_checks_nothing_but_zeros(paceline):
    def run(second, result):
        values = ["--input=4xf32=1", f"--input=4xf32={second}", f"--expected=4xf32={result}"]
        return paceline.run("add.mlir", "--trace=off", *values, "--atol=0", "--rtol=1").case["verification"]

    assert "give a smaller --rtol" in run(2, 3)["reason"]
    assert run(-1, 0)["status"] == "match"


def test_an_option_is_not_overruled_by_a_flag_file(paceline):
    paceline.write("call.flags", "--input=4xf32=1\n--input=4xf32=2\n--expected_output=4xf32=3\n")
    run = paceline.run("add.mlir", "--trace=off", "--run-flag=@call.flags", "--expected=4xf32=4")
    assert verdict(run) == (1, "mismatch")
    assert "--expected replaces what the run flags give" in run.err

    suite = "[models.add]\nsource = 'add.mlir'\nexpected = ['4xf32=4']\nrun_flags = ['@call.flags']"
    paceline.write("paceline.toml", suite)
    assert (
        "`expected` is not used, because the run flags have --expected_output"
        in paceline.run("--trace=off").err
    )


def test_nan_everywhere_is_no_match(paceline):
    assert verdict(compare(paceline, LOG, LOG.replace("log", "sqrt"))) == (1, "mismatch")

    given = compare(paceline, LOG, LOG.replace("log", "sqrt"), "--input=4xf32=1")
    assert verdict(given) == (0, "unchecked")
    assert "every expected element is NaN or infinite" in given.case["verification"]["reason"]
    assert "NaN or infinite everywhere" in paceline.run("base.mlir", "--trace=off").out


def test_one_telling_result_does_not_vouch_for_another(paceline):
    both = LOG.replace("-> tensor<4xf32>", "-> (tensor<4xf32>, tensor<4xf32>)").replace(
        "return %r :", "return %d, %r : tensor<4xf32>,"
    )
    assert (
        "result 2 of main differs" in compare(paceline, both, both.replace("log", "sqrt")).failure["message"]
    )
    given = compare(paceline, both, both.replace("log", "sqrt"), "--input=4xf32=1")
    assert given.case["verification"]["reason"].startswith("result 2 of main is unchecked")


@pytest.mark.slow
def test_attention_with_a_made_up_mask_is_checked_on_a_telling_one(paceline, data):
    model = data / "cases/masked-attention/model.mlir"
    run = paceline.run(model, "--iree=3.11.0", "--target=O3", "--reference=O0", "--trace=off")
    assert verdict(run) == (0, "match")
    assert "NaN or infinite everywhere" in run.out


def test_a_reference_that_is_the_same_module_checks_nothing(paceline):
    run = paceline.run("add.mlir", "--target=O0", "--reference=O0", "--trace=off")
    assert verdict(run) == (0, "unchecked")
    assert "same module as the reference target O0" in run.case["verification"]["reason"]


def test_fail_on_unchecked_decides_the_exit_code_and_every_report(paceline):
    run = paceline.run("add.mlir", "--trace=off", "--fail-on=unchecked")
    assert (verdict(run), run.case["outcome"]) == ((1, "unchecked"), "pass")
    assert "add --expected or --reference" in run.out
    assert '<failure type="unchecked"' in (run.folder / "junit.xml").read_text()
    assert paceline("report", run.folder).code == 1

    stated_zeros = ["--input=4xf32=1", "--input=4xf32=-1", "--expected=4xf32=0", "--fail-on=unchecked"]
    assert verdict(paceline.run("add.mlir", "--trace=off", *stated_zeros)) == (1, "unchecked")
    assert verdict(paceline.run("add.mlir", "--trace=off", *stated_zeros, "--atol=0")) == (0, "match")


def test_only_int_atol_lets_integers_differ(paceline):
    paceline.write("integers.mlir", INTEGERS)
    values = ["integers.mlir", "--trace=off", "--input=4xi32=10", "--input=4xi32=20", "--expected=4xi32=31"]
    run = paceline.run(*values, "--atol=5", "--rtol=1")
    assert verdict(run) == (1, "mismatch")
    assert "integers are compared exactly; only --int-atol" in run.failure["message"]
    assert verdict(paceline.run(*values, "--int-atol=1")) == (0, "match")

    suite = "source = 'integers.mlir'\ninputs = ['4xi32=10', '4xi32=20']\nexpected = ['4xi32=32']"
    paceline.write("paceline.toml", f"[models.q]\n{suite}\ntolerance.int_atol = 2")
    assert paceline("build", "--out=bundle").code == 0
    assert verdict(paceline.run("bundle", "--trace=off")) == (0, "match")
    assert verdict(paceline.run("bundle", "--trace=off", "--int-atol=1")) == (1, "mismatch")


def test_a_test_of_the_check_dialect_is_refused(paceline, data):
    run = paceline.run(data / "cases/check-test/false.mlir")
    assert run.code == 2
    assert "whose assertions iree-run-module would skip" in run.failure["message"]


@pytest.mark.parametrize("release", [pytest.param("3.1.0", marks=pytest.mark.slow), "3.14.0"])
def test_state_is_checked_by_a_second_call(paceline, release):
    run = compare(paceline, STATE, STATE.replace("addf", "mulf"), f"--iree={release}")
    assert verdict(run) == (1, "mismatch")
    assert "after a second call" in run.failure["message"]
    script = run.folder / run.case["repro"] / "head/repro.sh"
    stock = subprocess.run([script], env={"PATH": path_of(release)}, capture_output=True, text=True)
    assert "[FAILED]" in stock.stdout

    run = compare(paceline, STATE, STATE.replace("%s, %a", "%a, %s"), f"--iree={release}")
    assert (verdict(run), run.case["verification"]["reason"]) == ((0, "match"), None)


def test_a_bundle_still_knows_of_the_state(paceline):
    for name, text in [("base", STATE), ("head", STATE.replace("addf", "mulf"))]:
        assert paceline("build", paceline.write(f"{name}.mlir", text), f"--out={name}").code == 0
    run = paceline("compare", "base", "head", "--budget=1ms", "--trace=off")
    assert "after a second call" in run.failure["message"]


def test_a_module_without_its_source_says_that_only_the_first_call_was_checked(paceline):
    paceline("build", paceline.write("state.mlir", STATE), "--out=bundle")
    (module,) = [
        file for file in paceline.folder.glob("bundle/files/*.vmfb") if b"twice" not in file.read_bytes()
    ]
    run = paceline.run(module, "--expected=4xf32=2", "--trace=off")
    assert verdict(run) == (0, "match")
    assert "only the results of the first call were checked, and the model may keep state" in run.out


def test_expected_values_cover_only_the_first_call_and_say_so(paceline, data):
    model = data / "cases/stateful-module/model.mlir"
    run = paceline.run(model, "--function=step$async", "--input=1x4xf32=1", "--expected=1x4xf32=1 2 3 4")
    assert verdict(run) == (0, "match")
    assert "only the results of the first call were checked" in run.out

    run = paceline("compare", model, model.with_name("broken.mlir"), "--function=step", *QUICK)
    assert verdict(run) == (1, "mismatch")


def test_an_argument_that_is_changed_in_place_is_checked(paceline, data):
    add, sub = (data / f"cases/in-place-argument/{name}.mlir" for name in ("add", "sub"))
    run = paceline("compare", add, sub, *QUICK)
    assert verdict(run) == (1, "mismatch")
    assert "argument 1 of main differs from base after the call" in run.failure["message"]

    generic = "--flag=--iree-llvmcpu-target-cpu=generic"
    assert verdict(paceline.run(add, "--reference=cpu", generic, "--trace=off")) == (0, "match")
    assert "main returns nothing" in paceline.run(add, "--expected=64x64xf32=3").failure["message"]


def test_a_conformance_case_that_could_not_fail_passes_as_unchecked(paceline):
    add_case(paceline, "ignored", expected=None)
    with open(paceline.folder / "suite/ignored/run_module_io_flags.txt", "a") as flags:
        flags.write("--expected_output=(ignored)\n")
    add_case(paceline, "nan", inputs=("4xf32=nan 1 1 1", "4xf32=2"))
    add_case(paceline, "right")
    run = paceline("test", "suite", f"--config={paceline.write_json('cpu.json', CPU)}", "--iree=3.8.0")
    assert {name: (case["outcome"], case["verification"]["status"]) for name, case in run.cases.items()} == {
        "ignored/cpu": ("pass", "unchecked"),
        "nan/cpu": ("pass", "unchecked"),  # this release takes a NaN for any number
        "right/cpu": ("pass", "match"),
    }
