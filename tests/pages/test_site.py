"""The dashboard that `paceline history site` writes, as a reader uses it."""

import json
import os
import random
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PROGRAM = Path(os.environ.get("PACELINE_UNDER_TEST", Path(__file__).resolve().parents[2] / "build/paceline"))
STEPPED, GAPPY = "stepped/cpu/local", "gappy/cpu/local"
HOSTILE = '<img src=x onerror="hacked=1"></script>|`&#=%'
REVISIONS, STEP_AT, GAP = 60, 30, range(20, 40)

# For each column of a plot, whether it has a coloured pixel. The grid and the marks are grey.
INKED_COLUMNS = """
const canvas = arguments[0].querySelector("canvas");
if (!canvas) return [];
// Chromium warns of a canvas that is read twice, so read a copy.
const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
copy.drawImage(canvas, 0, 0);
const {data, width} = copy.getImageData(0, 0, canvas.width, canvas.height);
const columns = Array(width).fill(false);
for (let i = 0; i < data.length; i += 4) {
  if (data[i + 3] > 128 && Math.abs(data[i] - data[i + 2]) > 40) columns[(i / 4) % width] = true;
}
return columns;
"""


def measured(name, time, kernel="matmul"):
    return {
        "id": name,
        "machine": "box",
        "outcome": "pass",
        "latency": {"median_ns": time, "low_ns": time * 99 // 100, "high_ns": time * 101 // 100},
        "kernels": [{"name": kernel, "calls": 1, "time_ns": time * 9 // 10}],
        "profile": {"status": "complete"},
        "compile": {
            "cached": False,
            "seconds": 1.2,
            "peak_rss_bytes": 2**28,
            "module_bytes": 20000,
            "dispatch_count": 3,
        },
    }


def record(number, noise):
    def near(time):
        return round(time * noise.gauss(1, 0.005))

    cases = [
        measured(STEPPED, near(2e6 if number < STEP_AT else 3e6)),
        measured(HOSTILE, near(5e3), kernel=HOSTILE),
        {"id": "broken/cpu/local", "machine": "box", "outcome": "xfail"},
    ]
    if number not in GAP:
        cases.append(measured(GAPPY, near(4e6)))
    return {
        "format": 1,
        "command": "run",
        "complete": True,
        "run_id": f"run{number}",
        "started": f"2026-01-01T00:{number:02}:00Z",
        # The first revision always has a label on the axis, which dygraphs inserts as HTML.
        "revision": {"id": f"r{number}" if number else "<img src=x>", "order": number + 1},
        "toolchains": {"head": {"version": "3.13.0" if number < STEP_AT else "3.14.0"}},
        "cases": cases,
    }


def make_site(folder, records):
    files = [folder / f"{one['run_id']}.json" for one in records]
    for file, one in zip(files, records):
        file.write_text(json.dumps(one))
    for arguments in (["add", *files], ["site", "--out", "site"]):
        subprocess.run([PROGRAM, "history", *arguments, "--history", "h.db"], cwd=folder, check=True)
    return (folder / "site/index.html").as_uri()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    noise = random.Random(1)
    return make_site(tmp_path_factory.mktemp("history"), [record(n, noise) for n in range(REVISIONS)])


def until(browser, condition):
    return WebDriverWait(browser, 120, poll_frequency=0.05).until(lambda _: condition())


def find_all(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def find(browser, selector):
    return until(browser, lambda: find_all(browser, selector))[0]


def drawn(browser, selector):
    """Scrolls to a plot and waits for its ink."""
    plot = find(browser, selector)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", plot)
    until(browser, lambda: any(browser.execute_script(INKED_COLUMNS, plot)))
    return plot


def open_case(browser, site, name, **view):
    browser.get(f"{site}#{urlencode({'case': name, 'machine': 'box', **view})}")
    return drawn(browser, ".metrics .plot")


def listed(browser):
    return [link.text for link in find_all(browser, "tbody a")]


def test_overview_shows_movers_cases_and_outcomes(browser, site):
    browser.get(site)
    assert STEPPED in find(browser, ".mover").text
    assert "r29 → r30" in find(browser, ".mover").text
    assert sorted(listed(browser)) == sorted([STEPPED, GAPPY, HOSTILE])
    assert all(path.size["width"] > 50 for path in find_all(browser, ".spark path"))
    drawn(browser, ".plot")
    assert find(browser, ".figures").text.split() == ["3", "pass", "1", "xfail"]


def test_search_is_linkable_and_survives_a_visit_to_a_case(browser, site):
    browser.get(site)
    find(browser, "input").send_keys("BOX step")
    assert listed(browser) == [STEPPED]
    browser.refresh()
    assert listed(browser) == [STEPPED]
    browser.find_element(By.LINK_TEXT, STEPPED).click()
    drawn(browser, ".metrics .plot")
    assert find(browser, "h1").text == STEPPED
    browser.back()
    find(browser, "input").send_keys("zzz")
    assert listed(browser) == []
    assert "No case matches" in find(browser, "main").text


def test_case_draws_every_series_and_gives_the_next_command(browser, site):
    open_case(browser, site, STEPPED)
    titles = [title.text for title in find_all(browser, "h3")]
    assert {"Latency", "Compile time", "Compile memory", "Module size", "matmul"} <= set(titles)
    for number in range(len(find_all(browser, ".metrics .plot"))):
        drawn(browser, f".metrics figure:nth-child({number + 1}) .plot")
    drawn(browser, ".kernels .plot")
    assert "bisect" in find(browser, ".steps pre").text


def test_missing_results_are_a_gap(browser, site):
    plot = open_case(browser, site, GAPPY)
    inked = browser.execute_script(INKED_COLUMNS, plot)
    assert [inked[len(inked) * percent // 100] for percent in (20, 50, 80)] == [True, False, True]
    plot.send_keys(Keys.HOME, *[Keys.ARROW_RIGHT] * GAP.start)
    assert find(browser, ".figures").text == "no result"


def test_keyboard_zoom_is_linkable(browser, site):
    open_case(browser, site, STEPPED).send_keys(Keys.HOME, "+")
    assert "to=r30" in browser.current_url
    browser.refresh()
    plot = drawn(browser, ".metrics .plot")
    assert find(browser, ".note").text.startswith("r30 ")
    assert "1.50x slower" in find(browser, ".note").text
    plot.send_keys("0")
    assert "to=" not in browser.current_url


def test_dragging_zooms_every_plot(browser, site):
    plot = open_case(browser, site, STEPPED)
    ActionChains(browser).click_and_hold(plot).move_by_offset(100, 0).move_by_offset(
        100, 0
    ).release().perform()
    assert "from=" in browser.current_url
    drawn(browser, ".kernels .plot")
    until(browser, lambda: not find(browser, ".kernels .note").text.startswith("r59 "))
    find(browser, "[title='All revisions']").click()
    assert "from=" not in browser.current_url


def test_hostile_names_stay_text(browser, site):
    browser.get(site)
    browser.find_element(By.LINK_TEXT, HOSTILE).click()
    drawn(browser, ".kernels .plot").send_keys(Keys.HOME)
    assert find(browser, "h1").text == find(browser, ".kernels h3").text == HOSTILE
    assert find(browser, ".kernels .dygraph-axis-label-x").text == "<img src=x>"
    assert find_all(browser, "img") == []
    assert browser.execute_script("return window.hacked") is None


def test_link_to_an_unknown_case_says_so(browser, site):
    browser.get(f"{site}#case=gone%ZZ")
    assert find(browser, "h1").text == "No such case"


def test_one_revision_draws(browser, tmp_path):
    open_case(browser, make_site(tmp_path, [record(0, random.Random(1))]), STEPPED).send_keys(
        "+", "-", Keys.ARROW_LEFT
    )


def test_the_axis_has_irees_versions_if_the_suite_stays_the_same(browser, tmp_path):
    records = []
    for minor in range(9, 15):
        case = measured(STEPPED, 10**6)
        case["compile"]["copy_count"] = 3 if minor >= 12 else 0
        more = {"revision": {"id": "a" * 40, "order": 1}, "toolchains": {"head": {"version": f"3.{minor}.0"}}}
        records.append(record(minor, random.Random(1)) | more | {"cases": [case]})
    site = make_site(tmp_path, records)
    browser.get(site)
    assert all(words in find(browser, ".mover").text for words in ("3.11.0 → 3.12.0", "from 0", "Copies"))
    open_case(browser, site, STEPPED)
    labels = [label.text for label in find_all(browser, ".metrics .card:first-child .dygraph-axis-label-x")]
    assert labels == [f"3.{minor}.0" for minor in range(9, 15)]


def test_long_table_is_cut_short_but_searched_whole(browser, tmp_path):
    cases = [measured(f"model{number:02}", 1000) for number in range(60)]
    browser.get(make_site(tmp_path, [record(0, random.Random(1)) | {"cases": cases}]))
    assert len(find_all(browser, "tbody a")) == 50
    find(browser, "input").send_keys("59")
    assert listed(browser) == ["model59"]
    find(browser, "input").send_keys(Keys.BACKSPACE * 2)
    find(browser, ".cases button").click()
    assert len(find_all(browser, "tbody a")) == 60


def test_dark_phone_needs_no_sideways_scrolling(browser, site):
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride",
        {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True},
    )
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    )
    for view in ("", urlencode({"case": STEPPED})):
        browser.get("about:blank")
        browser.get(f"{site}#{view}")
        drawn(browser, ".plot")
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    assert find(browser, "body").value_of_css_property("background-color") == "rgba(17, 20, 24, 1)"
