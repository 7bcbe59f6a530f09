"""Fixtures for tests that run the real program on real IREE wheels.

The wheels are installed by paceline itself, once, into a cache that outlives the test run. Each test gets a
cache of its own that borrows those toolchains.
"""

import contextlib
import json
import os
import re
import struct
import subprocess
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("PACELINE_UNDER_TEST", ROOT / "build/paceline"))
STAND_INS = ROOT / "build/stand_ins"
LASTING_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "paceline-tests"
EXTERNAL_DATA = Path(os.environ.get("PACELINE_TEST_DATA") or ROOT.parent / "shared/data").resolve()
NO_EXTERNAL_DATA = f"set PACELINE_TEST_DATA to the folder of other projects' data; {EXTERNAL_DATA} is missing"
RELEASES = ["3.1.0", "3.7.0", "3.11.0", "3.14.0"]
# A test of a hang takes the next of these only if a healthy process ran out of time as well. So it is quick
# on a fast host, and passes on a slow one.
RUN_TIMEOUTS = [f"--run-timeout={seconds}" for seconds in (2, 15, 120)]

ADD = """func.func @add(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = arith.addf %a, %b : tensor<4xf32>
  return %r : tensor<4xf32>
}
"""
CPU = {
    "config_name": "cpu",
    "iree_compile_flags": [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
    ],
    "iree_run_module_flags": ["--device=local-sync"],
}


def closed(schema):
    """The schema, changed to refuse keys that it does not describe."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | extra


# Every record that any test reads is held to the published schema.
RECORD_SCHEMA = jsonschema.Draft202012Validator(
    closed(json.loads((ROOT / "schemas/record.schema.json").read_text()))
)


@dataclass
class Run:
    code: int
    out: str
    err: str
    folder: Path

    @property
    def record(self):
        record = json.loads((self.folder / "results.json").read_text())
        RECORD_SCHEMA.validate(record)
        return record

    @property
    def cases(self):
        return {case["id"]: case for case in self.record["cases"]}

    @property
    def case(self):
        (only,) = self.record["cases"]
        return only

    @property
    def failure(self):
        return self.case["failure"]

    @property
    def timeouts(self):
        """The models whose cases ran out of time."""
        failures = {name: case["failure"] or {} for name, case in self.cases.items()}
        return [name.split("/")[0] for name, failure in failures.items() if failure.get("kind") == "timeout"]


class Paceline:
    def __init__(self, folder):
        self.folder = folder
        self.prefix = []
        self.cache = folder / "cache"
        self.cache.mkdir()
        (self.cache / "paceline-cache.lock").touch()
        self.borrow("toolchains")
        self.temp = folder / "temp"
        self.temp.mkdir()
        # IREE's tools on the developer's PATH would otherwise become the default toolchain.
        self.env = {
            **os.environ,
            "PACELINE_CACHE": str(self.cache),
            "TMPDIR": str(self.temp),
            "PATH": "/usr/bin:/bin",
            "COLUMNS": "",
        }

    def borrow(self, *sections):
        for section in sections:
            (LASTING_CACHE / section).mkdir(exist_ok=True)
            (self.cache / section).symlink_to(LASTING_CACHE / section)

    def own_toolchains(self):
        """For a test whose toolchains must not outlive it."""
        (self.cache / "toolchains").unlink()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_json(self, name, value):
        return self.write(name, json.dumps(value))

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def command(self, *arguments):
        return [*self.prefix, PROGRAM, *map(str, arguments)]

    def start(self, *arguments, **env):
        return subprocess.Popen(
            self.command(*arguments),
            cwd=self.folder,
            env={**self.env, **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, process):
        try:
            out, err = process.communicate(timeout=900)
        finally:
            process.kill()
        print(process.args, out[-4000:], err[-4000:], sep="\n")  # shown if the test fails
        given = [argument[6:] for argument in map(str, process.args) if argument.startswith("--out=")]
        return Run(
            process.returncode, out, err, (self.folder / (given or ["paceline-out/latest"])[0]).resolve()
        )

    def __call__(self, *arguments, **env):
        return self.finish(self.start(*arguments, **env))

    def run(self, *arguments, **env):
        """`paceline run` with the fewest samples, for tests that are not about precision."""
        return self("run", *arguments, "--budget=1ms", **env)

    def processes(self):
        """The ids of live processes that were started for this test."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if f"PACELINE_CACHE={self.cache}\0".encode() in (entry / "environ").read_bytes():
                    found.append(int(entry.name))
            except OSError:
                continue
        return found


def timed(paceline, name, settings, tool=""):
    """A script that runs `tool`, or else its arguments, and dictates the times in the benchmark's report.

    `settings` is a shell fragment. It sets `ms` for one call, and may set `cpu_ms`.
    """
    return paceline.script(
        name,
        f"""{tool} "$@" || exit
        for word; do case $word in --benchmark_out=*) report=${{word#*=}};; esac; done
        [ -n "$report" ] || exit 0
        {settings}
        sed -i -E "s/(.real_time.: )[^,]*/\\1$ms/; s/(.cpu_time.: )[^,]*/\\1${{cpu_ms:-$ms}}/" "$report"
        """,
    )


def timed_runtime(paceline, folder, settings):
    """The runtime of 3.14.0, with times as in `timed`."""
    tools = runtime_of("3.14.0") / "iree/_runtime_libs"
    timed(paceline, f"{folder}/iree-benchmark-module", settings, tools / "iree-benchmark-module")
    paceline.script(f"{folder}/iree-run-module", f'exec {tools}/iree-run-module "$@" # of {folder}')
    return folder


def in_own_mounts(script):
    return ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, "sh"]


def add_case(paceline, name, expected="3", source=ADD, inputs=("4xf32=1", "4xf32=2")):
    flags = [f"--input={value}" for value in inputs] + (
        [f"--expected_output=4xf32={expected}"] if expected else []
    )
    paceline.write(f"suite/{name}/model.mlir", source)
    paceline.write(f"suite/{name}/run_module_io_flags.txt", "\n".join(flags) + "\n")


def write_safetensors(paceline, name, **vectors):
    """Vectors of f32, by their names."""
    header, data = {}, b""
    for key, numbers in vectors.items():
        end = len(data) + 4 * len(numbers)
        header[key] = {"dtype": "F32", "shape": [len(numbers)], "data_offsets": [len(data), end]}
        data += struct.pack(f"<{len(numbers)}f", *numbers)
    text = json.dumps(header).encode().ljust(248)
    return paceline.write(name, struct.pack("<Q", len(text)) + text + data)


def write_weights(paceline, name, value):
    """The parameter of cases/weights."""
    return write_safetensors(paceline, name, w=[value] * 4)


def help_of_every_command(words=()):
    """By the command's words, as in ("cache", "prune")."""
    text = subprocess.check_output([PROGRAM, *words, "--help"], text=True, env={})
    found = {tuple(words): text}
    for name in re.findall(
        r"^  (\S+)", text.partition("\nCommands:\n")[2].partition("\n\n")[0], re.MULTILINE
    ):
        found |= help_of_every_command((*words, name))
    return found


def options_in(help_text):
    return {name for names in re.findall(r"^  (-\S+)", help_text, re.MULTILINE) for name in names.split(",")}


def stored_run(number, latencies, **more):
    """A record of revision rNUMBER, with these latencies by case."""
    cases = [
        {"id": name, "machine": "box", "outcome": "pass", "latency": {"median_ns": int(time)}}
        for name, time in latencies.items()
    ]
    revision = {"id": f"r{number}", "order": number + 1}
    return json.dumps(
        {
            "format": 1,
            "command": "run",
            "complete": True,
            "run_id": f"run{number}",
            "revision": revision,
            "cases": cases,
        }
        | more
    )


def google_benchmark(**times):
    """A report with a (time, unit) for each name."""
    rows = [{"name": name, "real_time": time, "time_unit": unit} for name, (time, unit) in times.items()]
    return json.dumps({"context": {}, "benchmarks": rows})


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def require_root():
    if os.geteuid() != 0:
        pytest.skip("starting servers takes root")


def command_lines():
    """Of all live processes, by id."""
    lines = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            lines[int(entry.name)] = (entry / "cmdline").read_bytes().decode(errors="replace").split("\0")
    return lines


def is_hanging(paceline):
    """Whether a runtime tool is in the endless loop of the case `hang`, for this test."""
    ours = [
        words for words in command_lines().values() if any(str(paceline.folder) in word for word in words)
    ]
    return any(words[0].endswith("iree-run-module") and "--input=i32=0" in words for words in ours)


def compiler_of(release):
    return LASTING_CACHE / f"toolchains/compiler-{release}"


def runtime_of(release):
    return LASTING_CACHE / f"toolchains/runtime-{release}"


def python_with(paceline, package, script="", *arguments):
    """That of a venv which paceline has made with this package, if there is one. It also runs `script`."""
    found = sorted(LASTING_CACHE.glob(f"python/*/lib/*/site-packages/{package}"))
    python = found[0].parents[3] / "bin/python" if found else None
    if script:
        subprocess.run([python, "-c", script, *arguments], cwd=paceline.folder, check=True)
    return python


def tools_of(release):
    return {
        "iree-compile": compiler_of(release) / "iree/compiler/_mlir_libs/iree-compile",
        **{
            tool: runtime_of(release) / "iree/_runtime_libs" / tool
            for tool in ("iree-run-module", "iree-benchmark-module")
        },
    }


def path_of(release):
    """A value for PATH that has the release's tools."""
    return ":".join(str(tool.parent) for tool in tools_of(release).values()) + ":/usr/bin:/bin"


@pytest.fixture(scope="session")
def toolchains(request):
    with request.config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        install = [PROGRAM, "toolchain", "install", "--cache-dir", LASTING_CACHE, *RELEASES, "3.3.0", "3.8.0"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def digests(tmp_path_factory, toolchains):
    """The cache's notes of the default compiler's hashes, which would cost each test half a second."""
    program = Paceline(tmp_path_factory.mktemp("digests"))
    program("build", program.write("add.mlir", ADD), "--out=bundle")
    return list(program.cache.glob("digests/*"))


@pytest.fixture
def paceline(tmp_path, digests):
    program = Paceline(tmp_path)
    for digest in digests:
        program.write(f"cache/digests/{digest.name}", digest.read_bytes())
    program.write("add.mlir", ADD)
    yield program
    assert program.processes() == []
    assert list(program.temp.iterdir()) == []


@pytest.fixture(scope="session")
def data():
    return ROOT / "tests/data"


@pytest.fixture(scope="session")
def external_data():
    """Other projects' files, which the repository does not hold. See tests/data/README.md."""
    if not EXTERNAL_DATA.is_dir():
        pytest.skip(NO_EXTERNAL_DATA)
    return EXTERNAL_DATA


class HubHandler(BaseHTTPRequestHandler):
    """Serves `files` by their paths, once it has refused a request for each of `limits`."""

    def do_GET(self):
        self.server.paths.append(self.path)
        body = self.server.files.get(self.path, b"")
        self.server.tokens.append(self.headers["Authorization"])
        self.send_response(429 if self.server.limits else 200 if body else 404)
        if self.server.limits:
            self.send_header("RateLimit", self.server.limits.pop())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    server = ThreadingHTTPServer(("127.0.0.1", 0), HubHandler)
    server.paths, server.files, server.url = [], {}, f"http://127.0.0.1:{server.server_port}"
    server.tokens, server.limits = [], []
    threading.Thread(target=server.serve_forever).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """In CI, the lack of that folder is the only excuse for a skip."""
    report = (yield).get_result()
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if NO_EXTERNAL_DATA not in reason:
            report.outcome, report.longrepr = "failed", f"In CI, a skipped test is a failure. {reason}"
