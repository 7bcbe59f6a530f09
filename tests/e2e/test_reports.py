"""Every format of a record, on hostile text and on many cases."""

import csv
import io
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from conftest import ROOT, stored_run

NAME = "=1+1|`x`<script>alert(1)<script>@everyone"
OUTPUT = r"\n::error::boo\n ::error::boo ##[error] | ``` </pre><script>alert(2)</script> \377\376"


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def hostile(paceline):
    """A real run, in which two cases pass and a generator prints the worst that it can."""
    paceline.script("fail.sh", f"printf '{OUTPUT}' >&2; exit 1")
    generate = '{ command = ["./fail.sh"], output = "m.mlir" }'
    paceline.write(
        "paceline.toml",
        f'models."{NAME}".source = "add.mlir"\nmodels."::error::x".source = "add.mlir"\nmodels.bad.generate = {generate}',
    )
    github = {name: str(paceline.folder / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    return paceline.run(GITHUB_ACTIONS="true", GITHUB_RUN_ID="7", GITHUB_REPOSITORY="o/r", **github)


def test_users_text_stays_text_in_every_format(paceline, hostile):
    shown = {
        name: paceline("report", f"--format={name}").out
        for name in ("text", "markdown", "html", "junit", "csv", "bencher", "github-action-benchmark", "json")
    }
    case_id = f"{NAME}/cpu/local"
    for name, text in shown.items():
        assert not re.search(r"^\s*::", text, re.MULTILINE), name
        assert "##[" not in text or name == "json"
    own_script = (ROOT / "src/report/exports/report.js").read_text()
    page = Tags(shown["html"].replace(f"<script>\n{own_script}</script>", "", 1))
    assert "script" not in page.tags and case_id in page.text and "alert(2)" in page.text
    prose = [line for line in shown["markdown"].splitlines() if not line.startswith("    ")]
    prose = [re.sub(r"(?<!\\)`[\w./:]+`", "", line) for line in prose]
    assert not any(
        "<script>" in line or "@everyone" in line or re.search(r"(?<!\\)`", line) for line in prose
    )
    columns = [len(re.findall(r"(?<!\\)\|", line)) for line in prose if line.startswith("|")]
    assert len(columns) >= 5 and columns[:5] == columns[:1] * 5
    assert ElementTree.fromstring(shown["junit"]).find(".//testcase").get("name") == case_id
    rows = list(csv.DictReader(io.StringIO(shown["csv"])))
    latency = hostile.cases[case_id]["latency"]["median_ns"]
    assert (rows[0]["case"], rows[0]["value"]) == (f"'{case_id}", str(latency))
    assert json.loads(shown["bencher"])[case_id]["latency"]["value"] == latency
    entries = json.loads(shown["github-action-benchmark"])
    assert (entries[0]["name"], entries[0]["value"], entries[0]["unit"]) == (case_id, latency, "ns")
    assert not any(entry["name"].startswith("bad") for entry in entries)
    assert (hostile.folder / "report.html").read_text() == shown["html"]


def test_github_gets_a_summary_outputs_and_annotations(paceline, hostile):
    summary = (paceline.folder / "GITHUB_STEP_SUMMARY").read_text()
    assert summary == (hostile.folder / "summary.md").read_text()
    assert "gh run download 7" in summary and "bad/cpu/local **could not be fetched**" in summary
    outputs = dict(
        line.split("=", 1) for line in (paceline.folder / "GITHUB_OUTPUT").read_text().splitlines()
    )
    assert (outputs["exit-code"], outputs["findings"], outputs["folder"]) == ("1", "1", str(hostile.folder))
    (annotation,) = [
        line for line in (hostile.out + hostile.err).splitlines() if line.lstrip().startswith("::")
    ]
    assert annotation.startswith("::error title=bad/cpu/local::")


def test_a_summary_is_short_and_starts_with_the_worst(paceline):
    record = json.loads(
        stored_run(1, {f"case{number}": 1000 for number in range(3000)}, toolchains={"head": {}})
    )
    for case in record["cases"][2000:]:
        case |= {
            "outcome": "fail",
            "failure": {"stage": "run", "kind": "error", "signature": case["id"], "message": "é" * 9000},
        }
    summary = paceline("report", paceline.write("big.json", json.dumps(record)), "--format=markdown").out
    assert len(summary.encode()) <= 60_000
    assert re.search(r"case\d+", summary).group() == "case2000"
    assert summary.count("<details>") == summary.count("</details>") and "too long to show" in summary
