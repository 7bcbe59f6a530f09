"""Models from PyTorch and the hub. `make test-pytorch` runs these, since their packages take 6 GB."""

import json

import pytest
from conftest import ROOT, python_with

pytestmark = pytest.mark.pytorch


@pytest.fixture(autouse=True)
def packages(paceline, data):
    paceline.borrow("python", "downloads")
    if python_with(paceline, "torch") is None:
        paceline("build", data / "frameworks/pytorch/cnn.pt2", "--out=bundle", "--no-cache")


def assert_all_match(run):
    assert run.code == 0
    for case in run.cases.values():
        verification = case["verification"]
        assert (verification["status"], verification["reference"]) == ("match", "PyTorch")
        assert case["kernels"]
        assert case["yardstick"]["median_ns"] > 0


def write_suite(paceline, sources, more=""):
    tables = [f"[models.{name}]\nsource = '{source}'\n{more}" for name, source in sources.items()]
    paceline.write("paceline.toml", "\n".join(tables))


@pytest.mark.parametrize("name", ["cnn", "cnn_anybatch", "gpt2"])
def test_a_sample_matches_pytorch_and_its_stored_outputs(paceline, data, name):
    model = data / f"frameworks/pytorch/{name}.pt2"
    run = paceline.run(model, "--reference=pytorch")
    assert_all_match(run)
    assert "the example inputs in its file" in run.err
    (text,) = [file.read_text() for file in paceline.cache.glob("imports/*/model.mlir")]
    assert ('loc("lm.transformer.h.0.mlp.c_fc"(' if name == "gpt2" else 'loc("stem.0"(') in text

    stem = model.with_name(name.removesuffix("_anybatch"))
    again = paceline.run(model, f"--input=@{stem}_x.npy", f"--expected=@{stem}_y.npy")
    assert (again.case["verification"]["status"], again.case["compile"]["cached"]) == ("match", True)
    assert "importing" not in again.err


def test_the_examples_from_the_hub_match_and_are_imported_once(paceline):
    suite = ROOT / "examples/real-models"
    models = ["--model=resnet50", "--model=resnet18", "--model=vit"]
    first, second = paceline.run(suite, *models), paceline.run(suite, *models)
    assert_all_match(first)
    assert [case["compile"]["cached"] for case in second.cases.values()] == [True] * 3
    assert "importing" not in second.err
    assert "--parameters=model=" in first.cases["vit/cpu/local"]["commands"][-1]
    assert_all_match(paceline.run(ROOT / "examples/language-model"))


def test_a_repository_needs_no_other_option(paceline):
    run = paceline.run("hf://timm/resnet18.a1_in1k", "--reference=pytorch")
    assert_all_match(run)
    assert run.case["setup"]["origin"].startswith("hf://timm/resnet18.a1_in1k@")
    assert "torch==2.16.0" in run.case["setup"]["packages"]


EXPORT = """
import torch, transformers
def save(name, forward, *arguments, buffers={}, **keywords):
    module = type("M", (torch.nn.Module,), {"forward": forward})()
    for key, value in buffers.items():
        module.register_buffer(key, value)
    torch.export.save(torch.export.export(module, arguments, keywords), name + ".pt2")
x = torch.arange(1.0, 5.0)
def in_place(self, x):
    y = x * 2
    y[1:].add_(1)
    return y
save("in_place", in_place, x)
save("nested", lambda self, pair, count, *, scale: {"a": pair[0] * count, "b": pair[1] * scale, "c": None}, (x, x + 1), 3, scale=x + 2)
save("narrow", lambda self, x: x + x, x.bfloat16())
save("counter", lambda self, x: self.total.add_(x) * 1, x, buffers={"total": torch.ones(4)})
save("training", lambda self, x: torch.nn.functional.dropout(x), x)
save("eigenvalues", lambda self, x: torch.linalg.eigvalsh(x), torch.eye(3))

torch.manual_seed(0)
sizes = dict(vocab_size=50, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16)
bert = transformers.BertModel(transformers.BertConfig(**sizes)).eval()
torch.export.save(torch.export.export(bert, (torch.arange(8)[None],)), "classes.pt2")
bert.save_pretrained("sharded", max_shard_size="20KB")
bert.save_pretrained("whole")
"""


def test_programs_and_checkpoints_as_people_write_them(paceline):
    python_with(paceline, "torch", EXPORT)
    sources = {name: f"{name}.pt2" for name in ["in_place", "nested", "narrow", "counter", "classes"]}
    sources["sharded"] = min(paceline.folder.glob("sharded/*.safetensors"))
    write_suite(paceline, sources, "reference.runtime = 'pytorch'")
    assert_all_match(paceline.run())

    assert (
        "export it after model.eval()"
        in paceline.run("training.pt2", "--reference=pytorch").failure["message"]
    )

    calls = "calls = [{ function = 'main', repeat = 3, inputs = ['4xf32=2'], expected = [{ each = '@sums.npy' }] }]"
    python_with(
        paceline, "torch", "import numpy; numpy.save('sums', numpy.float32([[3] * 4, [5] * 4, [7] * 4]))"
    )
    write_suite(paceline, {"counter": "counter.pt2"}, calls)
    assert paceline.run().case["verification"]["status"] == "match"

    config = json.loads((paceline.folder / "whole/config.json").read_text())
    weights = (paceline.folder / "whole/model.safetensors").read_bytes()
    remote = {"architectures": ["Mine"], "model_type": "mine", "auto_map": {"AutoModel": "mine.Mine"}}
    for name, changes in [
        ("cut", {}),
        ("remote", remote),
        ("headless", {"architectures": ["BertForMaskedLM"]}),
    ]:
        paceline.write(f"{name}/model.safetensors", weights[:5000] if name == "cut" else weights)
        paceline.write_json(f"{name}/config.json", config | changes)
        paceline.write(f"{name}/mine.py", f"open('{paceline.folder}/ran', 'w')")
    paceline.write("cut.pt2", (paceline.folder / "classes.pt2").read_bytes()[:20000])
    faults = {
        "cut.pt2": "it is not a whole .pt2 file",
        "eigenvalues.pt2": "there is no import for the operator aten.",
        "cut/model.safetensors": "its weights are not whole",
        "remote/model.safetensors": "a repository's own code is never run",
        "headless/model.safetensors": "the checkpoint lacks weights that BertForMaskedLM needs",
    }
    write_suite(paceline, {f"m{number}": source for number, source in enumerate([*faults, "in_place.pt2"])})
    *failed, good = paceline.run().cases.values()
    for case, words in zip(failed, faults.values()):
        assert case["failure"]["stage"] == "import"
        assert words in case["failure"]["message"]
    assert good["outcome"] == "pass"
    assert not (paceline.folder / "ran").exists()
