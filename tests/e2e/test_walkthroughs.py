"""The tutorial and the task pages can be followed in an empty folder, and give the verdicts that they show.

A block after a paragraph that ends with "`NAME`:" is saved under that name. Each `sh` block runs, and so does
each command of a `console` block. Times differ from run to run, so of the output only the totals are compared.
"""

import re
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT

MARKS = {
    "faster": pytest.mark.long,
    "jax": pytest.mark.long,
    "tflite": pytest.mark.long,
    "pytorch": pytest.mark.pytorch,
    "language-models": pytest.mark.pytorch,
}
# The files that a page expects its reader to bring, in the folder of other projects' data.
BROUGHT = {"tflite": {"model.tflite": "frontends/tflite/cnn_int8.tflite"}}
PAGES = [ROOT / "docs/tutorial.md", *sorted((ROOT / "docs/howto").glob("*.md"))]
BLOCK = re.compile(r"(?:`([^`\s]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
TOTALS = re.compile(r"^\d+ (?:cases?: |changes? located).*", re.MULTILINE)
FINDING = re.compile(r"\d+ (slower|larger|fail|xpass|unchecked|head|both)")


def steps_of(block):
    """The commands of a `console` block, each with the output that is shown for it."""
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        yield re.match(r"((?:.*\\\n)*.*)\n?((?s:.*))", step).groups()


@pytest.mark.parametrize(
    "page", [pytest.param(page, id=page.stem, marks=MARKS.get(page.stem, pytest.mark.slow)) for page in PAGES]
)
def test_a_page_can_be_followed(paceline, request, page):
    paceline.borrow("python")
    folder = paceline.folder / "reader"
    folder.mkdir()
    for name, source in BROUGHT.get(page.stem, {}).items():
        shutil.copy(request.getfixturevalue("external_data") / source, folder / name)

    def run(script):
        env = {**paceline.env, "PATH": f"{PROGRAM.parent}:{paceline.env['PATH']}"}
        if "paceline " not in script:  # only paceline must leave TMPDIR empty, and PyTorch does not
            env["TMPDIR"] = str(folder)
        done = subprocess.run(
            ["bash", "-e", "-c", script], cwd=folder, env=env, capture_output=True, text=True, timeout=1800
        )
        print(script, done.stdout[-4000:], done.stderr[-4000:], sep="\n")
        return done

    compared = 0
    for name, language, block in BLOCK.findall(page.read_text()):
        if language == "sh":
            assert run(block).returncode == 0
        elif language == "console":
            for command, shown in steps_of(block):
                done, totals = run(command), TOTALS.findall(shown)
                assert set(totals) <= set(TOTALS.findall(done.stdout))
                fails = any(map(FINDING.search, totals)) or "[FAILED]" in shown
                assert done.returncode == int(fails)
                compared += len(totals)
        elif name:
            (folder / name).write_text(block)
    assert compared > 0
