"""Text from a model, a record or a server is data wherever it goes."""

import json
import subprocess

import pytest
from conftest import ROOT

TOKEN = "hf_notARealToken"


def build_model_with_weights_in(paceline, hub, name):
    """The model is only protobuf's encoding of the entry that names its weights."""
    size = len(name.encode())
    varint = bytes([size] if size < 128 else [size % 128 + 128, size // 128])
    hub.files["/o/r/resolve/main/m.onnx"] = b"\x0a\x08location\x12" + varint + name.encode()
    return paceline("build", "hf://o/r/m.onnx", "--out=bundle", HF_ENDPOINT=hub.url, HF_TOKEN=TOKEN)


@pytest.mark.parametrize("name", ["w\nurl={url}/other\noutput={file}\n#", "w\rx", "../w", "{file}", "..\0/w"])
def test_a_name_of_weights_that_is_no_plain_file_name_is_refused(paceline, hub, name):
    planted = paceline.folder / "planted"
    hub.files |= {"/other": b"planted", "/o/r/resolve/main/w": b"weights"}
    run = build_model_with_weights_in(paceline, hub, name.format(url=hub.url, file=planted))
    assert hub.paths == ["/o/r/resolve/main/m.onnx"]
    assert not planted.exists()
    assert (run.code, run.failure["stage"]) == (2, "fetch")
    assert "export the model again" in run.failure["message"]


def test_a_name_of_weights_means_only_a_path_in_its_url(paceline, hub):
    build_model_with_weights_in(paceline, hub, '%2e%2e/a b"?c#d')
    assert hub.paths[1:] == ["/o/r/resolve/main/%252e%252e/a%20b%22%3Fc%23d"]


def test_a_line_break_in_an_address_or_a_token_adds_no_option_to_curl(paceline, hub):
    for address, token in [
        (f"{hub.url}/m\nurl={hub.url}/other\n#.mlir", TOKEN),
        ("hf://o/r/m.mlir", f"{TOKEN}\nurl={hub.url}/other"),
    ]:
        paceline.write("paceline.toml", f"models.m.source = {json.dumps(address)}")
        run = paceline.run(HF_ENDPOINT=hub.url, HF_TOKEN=token)
        assert (run.code, hub.paths) == (2, [])
        assert "holds a line break" in run.out and TOKEN not in run.out + run.err


def test_a_name_in_a_bundle_adds_no_line_to_a_script(paceline):
    bundle = json.loads((ROOT / "tests/releases/0.1.0/bundle/bundle.json").read_text())
    bundle["cases"][0]["model"]["name"] = "m\ntouch planted\n#"
    bundle["cases"][0]["device"]["ssh"] = ["box\ntouch planted\n#"]
    paceline.write("bundle/bundle.json", json.dumps(bundle))
    refused = paceline("plan", "bundle", "--format=commands")
    assert (refused.code, refused.out) == (2, "") and "`ssh` of the device local" in refused.err

    bundle["cases"][0]["device"]["ssh"] = ["-l", "me\ntouch planted\n#", "box"]
    paceline.write("bundle/bundle.json", json.dumps(bundle))
    script = paceline("plan", "bundle", "--format=commands").out
    assert "iree-run-module" in script
    subprocess.run(["sh", "-c", script], cwd=paceline.folder, env=paceline.env, capture_output=True)
    assert not (paceline.folder / "planted").exists()


def test_a_name_in_a_record_cannot_claim_a_file_for_removal(paceline):
    record = json.loads((ROOT / "tests/releases/0.1.0/compare.json").read_text())
    record["cases"][0] |= {"repro": "x\nnotes.txt\ny", "explanation": {"cause": ""}}
    paceline.write("merged/shard/results.json", json.dumps(record))
    paceline.write("merged/shard/x\nnotes.txt\ny/repro.sh", "")
    notes = paceline.write("merged/notes.txt", "mine")
    for _ in range(2):
        paceline("report", "merged/shard", "--out=merged")
    assert (paceline.folder / "merged/summary.md").exists() and notes.exists()


def test_an_answer_of_sbatch_that_is_no_id_reaches_no_command(paceline):
    paceline.script("bin/sbatch", "echo --user=everyone")
    for name in ("squeue", "scancel"):
        paceline.script(f"bin/{name}", f"touch {paceline.folder}/asked")
    run = paceline.run("add.mlir", "--slurm=1", PATH=f"{paceline.folder}/bin:/usr/bin:/bin")
    assert run.code == 3 and "in place of a job's id" in run.err
    assert not (paceline.folder / "asked").exists()
