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


def open_report(browser, folder, command, cases):
    (folder / "results.json").write_text(
        json.dumps({"format": 1, "command": command, "complete": True, "cases": cases})
    )
    subprocess.run([PROGRAM, "report", folder / "results.json", "--out", folder / "out"], capture_output=True)
    browser.get((folder / "out/report.html").as_uri())
    return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)


def test_all_kernels_can_be_sorted_and_each_lies_at_its_rate_under_the_roof(browser, tmp_path):
    kernels = [
        {"name": f"k{i}", "calls": 1, "time_ns": 10**6 // i, "flops": 10**5, "bytes": 10**4, "floor_ns": 1000}
        for i in range(1, 13)
    ] + [{"name": "opaque", "calls": 1, "time_ns": 500, "layers": [NAME]}]
    kernels[0]["layers"] = [NAME]
    peaks = {"flops_per_second": 1e11, "bandwidths": [{"working_set_bytes": 1000, "bytes_per_second": 2e10}]}
    case = {"id": "m", "outcome": "pass", "kernels": kernels, "peaks": peaks}
    find = open_report(browser, tmp_path, "run", [case])
    heights = [float(dot.get_attribute("cy")) for dot in find(".roofline circle")]
    assert len(heights) == 12 and heights == sorted(heights, reverse=True)
    assert heights[-1] > float(find(".roof")[-1].get_attribute("y1"))

    def names_after_click_on(title):
        next(button for button in find(".listing button") if button.text == title).click()
        return [cell.text for cell in find(".listing td:nth-last-child(2)")]

    find(".listing summary")[0].click()
    rising = [f"k{i}" for i in range(1, 13)]
    assert names_after_click_on("GFLOP/s") == [*reversed(rising), "opaque"]
    assert names_after_click_on("GFLOP/s") == [*rising, "opaque"]
    assert names_after_click_on("time") == [*rising, "opaque"]  # 1.00 ms is more than 500 ns
    assert names_after_click_on("kernel") == [*rising, "opaque"]
    assert find(".listing td:last-child")[0].text == NAME and len(find("script")) == 1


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
    find = open_report(browser, tmp_path, "compare", cases)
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
