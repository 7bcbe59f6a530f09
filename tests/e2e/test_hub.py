"""Repositories, tokens and rate limits, against a server that answers as the hub does."""

import json
import time

import pytest
import tomllib
from conftest import ADD

COMMIT = "c0ffee" + "0" * 34
TOKEN = "hf_notARealToken"
CONFIG = json.dumps({"architectures": ["BertModel"], "vocab_size": 100, "max_position_embeddings": 16})


def publish(hub, files, repository="o/r"):
    listing = {"sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
    hub.files[f"/api/models/{repository}/revision/main"] = json.dumps(listing).encode()
    for name, content in files.items():
        hub.files[f"/{repository}/resolve/{COMMIT}/{name}"] = (
            content.encode() if isinstance(content, str) else content
        )


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("hf://datasets/o/r/a.mlir", "/datasets/o/r/resolve/main/a.mlir"),
        ("hf://o/r@refs/pr/1/sub/a.mlir", "/o/r/resolve/refs%2Fpr%2F1/sub/a.mlir"),
    ],
)
def test_an_address_means_what_it_does_to_the_hub(paceline, hub, address, path):
    hub.files[path] = ADD.encode()
    assert paceline("build", address, "--out=bundle", HF_ENDPOINT=hub.url).code == 0


def test_the_stored_token_is_sent_and_never_shown(paceline, hub):
    paceline.write("hf/token", TOKEN + "\n")
    paceline.write(
        "paceline.toml",
        "models.m.source = 'hf://o/r/a.mlir'\n"
        "models.leaky.generate = { command = ['sh', '-c', 'cat hf/token >&2; false'], output = 'm.mlir' }",
    )
    env = {"HF_ENDPOINT": hub.url, "HF_HOME": str(paceline.folder / "hf"), "HF_TOKEN": ""}
    run = paceline.run(**env)
    paceline.run(**env, HF_HUB_DISABLE_IMPLICIT_TOKEN="1")
    assert hub.tokens == [f"Bearer {TOKEN}", None]
    assert "the generator: ***" in run.out


def test_a_rate_limit_is_waited_out_unless_that_takes_too_long(paceline, hub):
    hub.files["/o/r/resolve/main/a.mlir"] = ADD.encode()
    hub.limits = ['"resolvers";r=0;t=2']
    started = time.monotonic()
    run = paceline("build", "hf://o/r/a.mlir", "--out=bundle", HF_ENDPOINT=hub.url)
    assert (run.code, len(hub.paths)) == (0, 2)
    assert time.monotonic() - started >= 2
    hub.limits = ['"resolvers";r=0;t=3600']
    run = paceline.run("hf://o/r/b.mlir", HF_ENDPOINT=hub.url, HF_TOKEN="", HF_HOME="/nowhere")
    assert (run.code, len(hub.paths)) == (3, 3)
    assert "set HF_TOKEN" in run.failure["message"]


def test_several_files_are_listed_and_none_is_downloaded(paceline, hub):
    publish(hub, {"onnx/a.onnx": "", "b.tflite": "", "config.json": CONFIG, "model.safetensors": ""})
    run = paceline.run("hf://o/r", HF_ENDPOINT=hub.url)
    assert (run.code, run.case["id"], hub.paths) == (2, "r/cpu/local", ["/api/models/o/r/revision/main"])
    assert [line.split()[0] for line in run.failure["message"].splitlines()[1:]] == [
        "hf://o/r/onnx/a.onnx",
        "hf://o/r/b.tflite",
        "hf://o/r/model.safetensors",
    ]


@pytest.mark.parametrize(
    "source", ["hf://o/r", "hf://o/r/pytorch_model.bin", "hf://o/r/m.pt2", "{url}/m.PT2"]
)
def test_a_pickle_is_not_even_downloaded_without_the_option(paceline, hub, source):
    publish(hub, {"config.json": CONFIG, "pytorch_model.bin": "x", "modeling.py": "x"})
    run = paceline.run(source.format(url=hub.url), HF_ENDPOINT=hub.url)
    assert (run.code, run.failure["stage"]) == (2, "fetch")
    assert run.failure["message"].endswith("if you trust it, add --allow-pickle")
    assert paceline("plan", source.format(url=hub.url), "--format=commands", HF_ENDPOINT=hub.url).code == 2
    assert [path for path in hub.paths if not path.startswith("/api/")] == []


def test_only_a_checkpoints_own_files_are_downloaded(paceline, hub):
    shards = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
    wanted = ["config.json", "model.safetensors.index.json", *shards]
    publish(hub, dict.fromkeys([*wanted, "modeling.py", "pytorch_model.bin"], CONFIG))
    run = paceline.run("hf://o/r", "--python=./none", HF_ENDPOINT=hub.url)
    assert "there is no Python at" in run.failure["message"]
    assert sorted(path.rsplit("/", 1)[1] for path in hub.paths[1:]) == sorted(wanted)
    assert run.case["setup"]["origin"] == f"hf://o/r@{COMMIT}/{shards[0]}"


def test_init_and_plan_write_down_what_a_run_would_choose(paceline, hub):
    publish(hub, {"config.json": CONFIG, "model.safetensors": "x"}, "o/bert.v1")
    assert paceline("init", "hf://o/bert.v1", HF_ENDPOINT=hub.url).code == 0
    assert tomllib.loads((paceline.folder / "paceline.toml").read_text())["models"] == {
        "bert.v1": {
            "source": f"hf://o/bert.v1@{COMMIT}/model.safetensors",
            "inputs": ["1x16xi64=random:0..99"],
            "reference": {"runtime": "pytorch"},
        }
    }
    script = paceline("plan", "hf://o/bert.v1", "--format=commands", HF_ENDPOINT=hub.url).out
    assert "import_pytorch.py ./model.safetensors --input-type=1x16xi64" in script
    assert not any(path.endswith(".safetensors") for path in hub.paths)


def test_a_page_that_is_no_listing_is_not_kept(paceline, hub):
    hub.files["/api/models/o/r/revision/main"] = b"<html>Please sign in</html>"
    assert paceline.run("hf://o/r", HF_ENDPOINT=hub.url).code == 3
    publish(hub, {"README.md": ""})
    assert "has no ONNX or TFLite file" in paceline.run("hf://o/r", HF_ENDPOINT=hub.url).failure["message"]


@pytest.mark.slow
def test_the_only_file_is_used_and_a_second_run_asks_for_nothing(paceline, hub, data):
    paceline.borrow("python")
    publish(
        hub, {"README.md": "", "lite/cnn.tflite": (data / "frameworks/tflite/cnn_f32.tflite").read_bytes()}
    )
    for is_first in (True, False):
        run = paceline.run("hf://o/r", "--trace=off", HF_ENDPOINT=hub.url)
        assert (run.code, len(hub.paths), "importing" in run.err) == (0, 2, is_first)
        assert f"using hf://o/r@{COMMIT}/lite/cnn.tflite" in run.err
