"""Models that are several calls on shared buffers, and expected values for a part of an output."""

import shutil
import subprocess

import numpy as np
import pytest
from conftest import ADD, path_of

SUITE = """
[models.m]
source = 'model.mlir'
buffers = { cache = '6x2xf32=0' }
expected_buffers = { cache = '[1:]=5x2xf32=3 4 10 10 20 20 30 30 0 0' }
items = '5 tokens'

[[models.m.calls]]
function = 'fill'
inputs = ['2x2xf32=1 2 3 4', '$cache']
expected = ['1x2xf32=4 6']

[[models.m.calls]]
function = 'append'
repeat = 3
inputs = [{ each = '3x1x2xf32=10 10 20 20 30 30' }, { from = '1xi64=2' }, '$cache']
expected = [{ each = '3x1x2xf32=14 16 34 36 64 66' }]
"""
UPDATE = "  torch.overwrite.tensor.contents %new overwrites %cache : !cache, !torch.tensor<[6,2],f32>\n"


@pytest.fixture
def source(paceline, data):
    paceline.write("paceline.toml", SUITE)
    return paceline.write("model.mlir", (data / "cases/key-cache/model.mlir").read_text()).read_text()


def spoiling_appends(source):
    """Each call of `append` still returns the right sum for the cache that it is given."""
    before, _, after = source.rpartition(UPDATE)
    wrong = "  %wrong = torch.aten.mul.Tensor %new, %sum : !cache, !row -> !cache\n"
    return before + after.replace("  return", wrong + UPDATE.replace("%new", "%wrong") + "  return", 1)


def without(text, *starts):
    return "\n".join(line for line in text.splitlines() if not line.startswith(starts))


def test_calls_share_a_buffer_and_are_timed_as_one(paceline, source):
    run = paceline.run()
    case = run.case
    assert (run.code, case["verification"]["status"], case["verification"]["reason"]) == (0, "match", None)
    assert case["setup"]["function"] == "fill, 3 x append"
    assert case["rate"]["per_second"] == pytest.approx(5e9 / case["latency"]["median_ns"])
    assert "tokens/s" in run.out
    assert sorted(kernel["calls"] for kernel in case["kernels"]) == [3, 4]  # each call ends with the same sum


def test_a_wrong_update_shows_in_the_next_call_and_its_repro_fails_too(paceline, source):
    paceline.write("model.mlir", spoiling_appends(source))
    run = paceline.run("--explain")
    assert (run.code, run.case["latency"], run.case["rate"]) == (1, None, None)
    assert "result 1 of repetition 2 of call 2 (append) differs" in run.failure["message"]
    assert "a sequence of calls cannot be cut" in run.out
    script = run.folder / run.case["repro"] / "repro.sh"
    replay = subprocess.run([script], env={"PATH": path_of("3.14.0")}, capture_output=True, text=True)
    assert "[FAILED] result[2]" in replay.stdout


def test_a_wrong_update_shows_in_the_final_state_alone(paceline, source):
    paceline.write("paceline.toml", without(SUITE, "expected = "))
    run = paceline.run()
    assert "nothing is expected of call 1 (fill) or call 2 (append)" in run.case["verification"]["reason"]
    paceline.write("model.mlir", spoiling_appends(source))
    message = paceline.run().failure["message"]
    assert (
        "the buffer cache after the last call differs from the expected values in the slice [1:]" in message
    )


def test_a_comparison_holds_head_to_all_that_base_gives_whatever_is_expected(paceline, source):
    suite = without(SUITE, "expected_buffers", "expected = [{")
    paceline.write("paceline.toml", suite)
    paceline.write("head.toml", suite.replace("model.mlir", "broken.mlir"))
    paceline.write("broken.mlir", spoiling_appends(source))
    assert paceline.run("head.toml").code == 0
    run = paceline("compare", "paceline.toml", "head.toml", "--budget=1ms")
    assert (run.code, run.case["verification"]["status"]) == (1, "mismatch")
    assert "nothing is expected" not in run.out


def test_an_input_that_is_changed_in_place_is_compared_even_if_it_is_no_buffer(paceline, source):
    suite = "[models.m]\nsource = 'model.mlir'\n[[models.m.calls]]\nfunction = 'append'\n"
    paceline.write("paceline.toml", suite + "inputs = ['1x2xf32=3', '1xi64=0', '6x2xf32=1']")
    paceline.write("head/paceline.toml", (paceline.folder / "paceline.toml").read_text())
    paceline.write("head/model.mlir", spoiling_appends(source))
    run = paceline("compare", ".", "head", "--budget=1ms")
    assert "argument 3 of call 1 (append) differs from base" in run.failure["message"]


def test_a_module_that_writes_into_an_argument_unasked_is_pointed_out(paceline, source):
    """IREE 3.14.0 scatters into the tensor that `append_copy` is given."""
    paceline.write(
        "model.mlir", source[: source.index("func.func")] + source[source.index("func.func @append_copy") :]
    )
    suite = "[models.m]\nsource = 'model.mlir'\n[[models.m.calls]]\nfunction = 'append_copy'\n"
    for row, is_changed in [(3, True), (1, False)]:
        paceline.write("paceline.toml", suite + f"inputs = ['1x2xf32={row}', '1xi64=0', '6x2xf32=1']")
        warnings = " ".join(paceline.run("--trace=off").case["warnings"])
        assert ("argument 3 of call 1 (append_copy) has been changed in place" in warnings) == is_changed


def test_no_two_random_values_of_a_sequence_are_the_same(paceline):
    call = "{ function = 'add', inputs = ['4xf32=random', '$b'] }"
    paceline.write(
        "paceline.toml",
        f"[models.m]\nsource = 'add.mlir'\nbuffers.b = '4xf32=random'\ncalls = [{call}, {call}]",
    )
    words = paceline.run("--trace=off").case["commands"][-1].split()
    assert len({word for word in words if word.startswith("--input=")}) == 3


@pytest.mark.slow
def test_a_bisection_finds_a_change_in_a_call_that_nothing_is_expected_of(paceline, data):
    shutil.copytree(data / "cases/suffix-sum", paceline.folder, dirs_exist_ok=True)
    paceline.write(
        "paceline.toml",
        """
        [models.m]
        source = 'model.mlir'
        buffers.w = '8x16xf32=1'
        expected_buffers.w = '8x16xf32=1'
        calls = [{ function = 'main', inputs = ['@x.npy', '$w', '@w2.npy'] }]
        """,
    )
    run = paceline("bisect", "--toolchain=3.8.0", "--toolchain=3.11.0")
    assert run.code == 0
    assert "result 1 of call 1 (main) differs from 3.8.0" in run.out


def test_a_buffer_that_neither_side_changes_is_no_check(paceline):
    paceline.write("nothing.mlir", "func.func @f(%a: tensor<4xf32>) { return }")
    paceline.write(
        "paceline.toml",
        "[models.m]\nsource = 'nothing.mlir'\nbuffers.b = '4xf32=1'\ncalls = [{ function = 'f', inputs = ['$b'] }]",
    )
    run = paceline("compare", "--base=3.11.0", "--head=3.14.0", "--budget=1ms", "--trace=off")
    assert run.case["verification"]["status"] == "unchecked"


def test_a_result_can_replace_a_buffer_and_a_bundle_keeps_the_calls(paceline, source):
    paceline.write(
        "paceline.toml",
        SUITE.replace("'append'", "'append_copy'\nresults = ['(ignored)', '$cache']").replace(
            "[{ each = '3x1x2xf32=14 16 34 36 64 66' }]", "['@last.npy', '(ignored)']"
        ),
    )
    np.save(paceline.folder / "last.npy", np.float32([[64, 66]]))
    assert paceline("build", "--out=bundle").code == 0
    for name in ("model.mlir", "last.npy"):
        (paceline.folder / name).unlink()
    shutil.move(paceline.folder / "bundle", paceline.folder / "moved")
    case = paceline.run("moved").case
    assert (case["verification"]["status"], case["verification"]["reason"]) == ("match", None)
    assert case["rate"]["items"] == 5


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("'fill'", "'fil'", "call 1 (fil): there is no function named 'fil'; did you mean 'fill'?"),
        ("'6x2xf32=0'", "'6x3xf32=0'", "input 2 of fill is 6x3xf32, but the function takes 6x2xf32"),
        (
            "repeat = 3",
            "repeat = 4",
            "input 1: `each` needs a tensor whose first size is the repeat count, 4",
        ),
        ("'2x2xf32=1 2 3 4', ", "", "takes 2 inputs, but got 1"),
        ("['1x2xf32=4 6']", "['1x2xf32=4 6', '7']", "it returns 1 result, but `expected` has 2"),
        ("[1:]=", "[1:7]=", "the slice [1:7] is empty, or does not lie within 6x2xf32"),
        ("'1xi64=2'", "'1xf32=2'", "`from` needs integers"),
    ],
)
def test_a_call_that_does_not_fit_its_function_is_bad_input(paceline, source, right, wrong, words):
    paceline.write("paceline.toml", SUITE.replace(right, wrong))
    run = paceline.run()
    assert run.code == 2
    assert words in run.failure["message"]


def test_a_slice_of_one_calls_output_is_checked_and_the_rest_is_not(paceline):
    inputs = ["add.mlir", "--input=4xf32=1 2 -3 4", "--input=4xf32=3"]
    assert paceline.run(*inputs, "--expected=[:2]=2xf32=4 5").case["verification"]["status"] == "match"
    assert paceline.run(*inputs, "--expected=[2]=f32=0").case["verification"]["status"] == "unchecked"
    run = paceline.run(*inputs, "--expected=[-2:]=2xf32=0 8")
    assert (run.code, run.case["verification"]["status"]) == (1, "mismatch")
    assert np.fromfile(run.folder / run.case["repro"] / "expected0.bin", "f4").tolist() == [4, 5, 0, 8]

    # 2 + 2 is 2 * 2, and the rest stands for padding.
    paceline.write("mul.mlir", ADD.replace("addf", "mulf"))
    both = ["compare", "add.mlir", "mul.mlir", "--input=4xf32=2 7 7 7", "--input=4xf32=2", "--budget=1ms"]
    assert paceline(*both, "--expected=[0]=f32=4", "--trace=off").case["verification"]["status"] == "match"


TOKENS = [0, 208, 214, 29, 19, 86, 176, 120, 120, 80, 120, 208, 37, 157, 191, 137]


def llama_suite(folder, source, prompt, decodes):
    """The reference has the logits after each of TOKENS, however many of them were the prompt."""
    padded = " ".join(map(str, TOKENS[:prompt] + [0] * (32 - prompt)))
    later = " ".join(map(str, (TOKENS[prompt:] or [163] * decodes)[:decodes]))
    return f"""
    [models.llama]
    source = '{source}'
    parameters = ['model={folder}/toy_llama.irpa']
    buffers = {{ cache = '128x24576xf16=0' }}
    tolerance = {{ atol = 0.5, rtol = 0 }}
    items = '{prompt + decodes} tokens'

    [[models.llama.calls]]
    function = 'prefill_bs1'
    inputs = ['1x32xi64={padded}', '1xi64={prompt}', '1x1xi64=0', '$cache']
    expected = ['[:, :{prompt}]=@prompt.npy']

    [[models.llama.calls]]
    function = 'decode_bs1'
    repeat = {decodes}
    inputs = [
      {{ each = '{decodes}x1x1xi64={later}' }},
      {{ from = '1xi64={prompt + 1}' }},
      {{ from = '1xi64={prompt}' }},
      '1x1xi64=0',
      '$cache',
    ]
    """


@pytest.mark.slow
def test_the_toy_llama_decodes_on_the_cache_of_its_prefill(paceline, external_data):
    folder = external_data / "toy-llama"
    rows = np.load(folder / "prefill_rows_0_15.npy")
    np.save(paceline.folder / "prompt.npy", rows)
    paceline.write("paceline.toml", llama_suite(folder, folder / "toy_llama.mlir", 16, 16))
    run = paceline.run("--trace=off")
    assert (run.code, run.case["verification"]["status"], run.case["rate"]["items"]) == (0, "match", 32)

    # The planted fault: decode uses its new keys and values, but does not store them.
    text = (folder / "toy_llama.mlir").read_text()
    update = "torch.overwrite.tensor.contents %632 overwrites %arg4"
    assert update in text
    paceline.write("broken.mlir", without(text.replace("    " + update, update), update))
    np.save(paceline.folder / "prompt.npy", rows[:, :8])
    np.save(paceline.folder / "later.npy", rows[0, 8:].reshape(8, 1, 1, 256))
    for source, code in [(folder / "toy_llama.mlir", 0), ("broken.mlir", 1)]:
        paceline.write(
            "paceline.toml", llama_suite(folder, source, 8, 8) + "expected = [{ each = '@later.npy' }]"
        )
        run = paceline.run("--trace=off")
        assert run.code == code
    assert "of call 2 (decode_bs1) differs" in run.failure["message"]
