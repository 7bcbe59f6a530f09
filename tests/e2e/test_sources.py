"""Models that are downloaded, generated or imported."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import ADD, ROOT

BODY = ADD.encode()
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """The file's name says how the server behaves."""

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        name = self.path.rsplit("/", 1)[1].split(".")[0]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if name == "resumes" else 0
        status = int(name) if name.isdigit() else 302 if name == "moved" else 206 if start else 200
        self.send_response(status)
        self.send_header("Content-Length", len(BODY) - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(BODY) - 1}/{len(BODY)}")
        if name == "moved":
            self.send_header("Location", self.server.moved_to)
        self.end_headers()
        self.wfile.write(BODY[:50] if name == "cut" or (name == "resumes" and not start) else BODY[start:])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(address="127.0.0.1"):
        server = ThreadingHTTPServer((address, 0), Handler)
        server.requests, server.url = [], f"http://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_each_failed_source_costs_one_case_and_leaves_nothing_cached(paceline, serve):
    url = serve().url
    paceline.write(
        "paceline.toml",
        f"""
        models.missing.source = '{url}/404.mlir'
        models.denied.source = '{url}/403.mlir'
        models.cut.source = '{url}/cut.mlir'
        models.other = {{ source = '{url}/other.mlir', sha256 = '{"0" * 64}' }}
        models.broken.generate = {{ command = ['sh', '-c', 'echo half > {{out}}; echo no luck >&2; false'], output = 'm.mlir' }}
        models.good = {{ source = '{url}/good.mlir?download=1', sha256 = '{SHA256}' }}
        """,
    )
    run = paceline.run()
    expected = {
        "missing": ("error", "error", "there is no such file"),
        "denied": ("error", "error", "the server refuses access"),
        "cut": ("error", "error", "nothing was kept"),
        "other": ("error", "bad-input", f"has the SHA-256 {SHA256}"),
        "broken": ("fail", "error", "the generator: no luck"),
    }
    for name, (outcome, kind, words) in expected.items():
        case = run.cases[f"{name}/cpu/local"]
        assert (case["outcome"], case["failure"]["stage"], case["failure"]["kind"]) == (
            outcome,
            "fetch",
            kind,
        )
        assert words in case["failure"]["message"]
    assert run.cases["good/cpu/local"]["outcome"] == "pass"
    assert [path.read_bytes() for path in paceline.cache.glob("downloads/*/*.mlir")] == [BODY]
    assert list(paceline.cache.glob("generated/*")) == list(paceline.cache.glob("tmp/*")) == []
    assert [paceline.run(f"--model={name}").code for name in ("missing", "other", "broken")] == [3, 2, 1]


def test_a_download_resumes_and_is_then_never_asked_for_again(paceline, serve):
    server = serve()
    for _ in range(2):
        assert paceline.run(f"{server.url}/resumes.mlir").code == 0
    assert [headers.get("Range") for _, headers in server.requests] == [None, "bytes=50-"]


def test_the_token_reaches_the_hub_and_nothing_else(paceline, serve):
    token = "hf_notARealToken"
    hub, elsewhere = serve(), serve("127.0.0.2")
    hub.moved_to = f"{elsewhere.url}/file.mlir"
    paceline.script("bin/curl", f'echo "$@" >> {paceline.folder}/argv; exec /usr/bin/curl "$@"')
    paceline.write(
        "paceline.toml",
        f"""
        models.hub.source = 'hf://owner/repo@v1/sub/moved.mlir'
        models.plain.source = '{elsewhere.url}/plain.mlir'
        models.leaky.generate = {{ command = ['sh', '-c', 'echo $HF_TOKEN >&2; false'], output = 'm.mlir' }}
        """,
    )
    run = paceline.run(HF_ENDPOINT=hub.url, HF_TOKEN=token, PATH=f"{paceline.folder}/bin:/usr/bin")
    assert run.cases["hub/cpu/local"]["outcome"] == "pass"
    ((path, headers),) = hub.requests
    assert (path, headers["Authorization"]) == ("/owner/repo/resolve/v1/sub/moved.mlir", f"Bearer {token}")
    assert ["Authorization" in headers for _, headers in elsewhere.requests] == [False, False]
    assert token not in run.out + run.err
    written = [path for path in paceline.folder.rglob("*") if path.is_file()]
    assert paceline.folder / "argv" in written
    assert [path for path in written if token.encode() in path.read_bytes()] == []


def test_a_generator_runs_again_only_when_something_changed(paceline):
    paceline.write("make.sh", 'echo >> runs; cp add.mlir "$1"; head -c 16 /dev/zero > "$2/zeros.bin"')
    paceline.write(
        "paceline.toml",
        """
        [models.m]
        generate = { command = ['sh', 'make.sh', '{out}', '{dir}'], depends = ['add.mlir'], output = 'm.mlir' }
        inputs = ['4xf32=@{dir}/zeros.bin', '4xf32=2']
        expected = ['4xf32=2']
        """,
    )
    for edited, runs in [(None, 1), (None, 1), ("add.mlir", 2), ("make.sh", 3)]:
        if edited:
            paceline.write(edited, (paceline.folder / edited).read_text() + "\n")
        assert paceline.run().case["verification"]["status"] == "match"
        assert len((paceline.folder / "runs").read_text()) == runs


def test_bytecode_of_another_release_is_called_that(paceline):
    optimizer = paceline.cache / "toolchains/compiler-3.14.0/iree/compiler/_mlir_libs/iree-opt"
    paceline.write(
        "paceline.toml",
        f"models.m.generate = {{ command = ['{optimizer}', '--emit-bytecode', 'add.mlir', '-o', '{{out}}'], output = 'm.mlirbc' }}",
    )
    run = paceline.run("--iree=3.11.0")
    assert run.code == 2
    assert "written by another IREE release" in run.out and "iree-opt" in run.out


@pytest.mark.slow
def test_minilm_from_the_hub_matches_onnx_runtime(paceline):
    paceline.borrow("downloads", "python")
    run = paceline.run(ROOT / "examples/real-models", "--preset=pr")
    assert run.code == 0
    assert (run.case["verification"]["status"], run.case["verification"]["reference"]) == (
        "match",
        "ONNX Runtime",
    )
    assert "matmul" in run.case["kernels"][0]["name"]
    assert run.case["yardstick"]["median_ns"] > 0

    address = "hf://Xenova/all-MiniLM-L6-v2/onnx/model.onnx"
    refused = paceline.run(address)
    options = refused.failure["message"].splitlines()[-1].split()
    assert (refused.code, options) == (2, ["--input=1x128xi64=0"] * 3)
    run = paceline.run(address, *options)
    assert (run.code, run.case["compile"]["cached"]) == (0, True)


EXPORT = """
import numpy, onnx, sys
weights = onnx.numpy_helper.from_array(numpy.full((32, 32), float(open("weight").read()), "f4"), "w")
x, y = (onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 32]) for name in "xy")
graph = onnx.helper.make_graph([onnx.helper.make_node("MatMul", ["x", "w"], ["y"])], "g", [x], [y], [weights])
model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 11)], ir_version=8)
onnx.save(model, sys.argv[1], save_as_external_data=True, location="weights.data")
"""


@pytest.mark.slow
def test_onnx_weights_in_another_file_count_and_can_become_parameters(paceline):
    paceline.borrow("python")
    paceline.write("export.py", EXPORT)
    paceline.write(
        "paceline.toml",
        """
        [models.m]
        generate = { command = ['python', 'export.py', '{out}'], depends = ['weight'], packages = ['onnx', 'sympy'], output = 'm.onnx' }
        import_flags = ['--externalize-params']
        inputs = ['1x32xf32=1']
        """,
    )
    for weight in (1, 2):  # the .onnx file is the same both times
        paceline.write("weight", str(weight))
        run = paceline.run(f"--expected=1x32xf32={32 * weight}")
        assert run.case["verification"]["status"] == "match"
    assert "--parameters=model=" in run.case["commands"][-1]

    paceline.write("junk.onnx", "version https://git-lfs.github.com/spec/v1")
    run = paceline.run("junk.onnx")
    assert (run.code, run.failure["stage"]) == (2, "import")
