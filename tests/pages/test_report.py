"""report.html, in a browser."""

import json
import os
import subprocess
from pathlib import Path

from selenium.webdriver.common.by import By

PROGRAM = os.environ.get("PACELINE_UNDER_TEST", Path(__file__).resolve().parents[2] / "build/paceline")
NAME = "<script>alert(1)</script>"


def compared(name, verdict, ratio, **more):
    comparison = {
        "metric": "latency",
        "verdict": verdict,
        "ratio": ratio,
        "low": 0.98 * ratio,
        "high": 1.02 * ratio,
        "pairs": 9,
        "base": 1e6,
        "head": 1e6 * ratio,
    }
    return {
        "id": name,
        "outcome": "pass",
        "base": {"id": name, "outcome": "pass"},
        "comparisons": [comparison],
    } | more


def test_a_comparison_is_drawn_worst_first_and_a_failure_unfolds_its_commands(browser, tmp_path):
    failure = {"stage": "run", "kind": "crash", "signature": "SIGSEGV", "message": NAME}
    cases = [
        compared("gain", "faster", 0.8),
        compared(
            NAME,
            "slower",
            1.5,
            kernel_changes=[
                {"base": ["noise"], "head": ["noise"], "base_ns": 100, "head_ns": 900, "delta_ns": 800},
                {
                    "base": ["k"],
                    "head": ["k"],
                    "base_ns": 100,
                    "head_ns": 200,
                    "delta_ns": 100,
                    "certain": True,
                },
            ],
            overhead_changes=[{"what": "copy", "head_ns": 300, "delta_ns": 300, "certain": True}],
        ),
        {
            "id": "broken",
            "outcome": "fail",
            "failure": failure,
            "commands": ["iree-run-module --module=m.vmfb"],
        },
    ]
    (tmp_path / "results.json").write_text(
        json.dumps({"format": 1, "command": "compare", "complete": True, "cases": cases})
    )
    subprocess.run(
        [PROGRAM, "report", tmp_path / "results.json", "--out", tmp_path / "out"], capture_output=True
    )
    browser.get((tmp_path / "out/report.html").as_uri())

    def find(selector):
        return browser.find_elements(By.CSS_SELECTOR, selector)

    assert find("h2")[0].text == "Needs attention"
    assert [label.text for label in find(".intervals .label")] == [NAME, "gain"]
    slower, faster = (dot.rect["x"] for dot in find(".dot"))
    assert faster < find(".zero")[0].rect["x"] < slower
    assert [label.text for label in find(".bars .label")] == ["(copies)", "k"]
    before, after = (bar.rect["width"] for bar in find(".bar")[2:])
    assert abs(after / before - 2) < 0.05
    assert not find("details pre")[0].is_displayed()
    find("summary")[0].click()
    assert find("details pre")[0].text == "iree-run-module --module=m.vmfb"
    assert find("script, [src], link[rel=stylesheet]") == []
