"""The README and the API reference stay true to the code."""

import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_readme_example_prints_what_its_comments_say(capsys):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], {})
    printed = [float(number) for number in re.findall(r"\d\.\d+", capsys.readouterr().out)]
    assert printed == pytest.approx([0.291, 0.645, 0.583, 1.0], abs=5e-4)


def test_the_readme_links_to_files_that_exist():
    links = re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert links
    assert [link for link in links if not (ROOT / link).exists()] == []


@pytest.mark.parametrize("part", ["", ".datasets", ".metrics", ".inspection", ".plot"])
def test_every_public_name_is_in_the_reference_and_has_an_example(part):
    listed = (ROOT / "docs" / "api.rst").read_text(encoding="utf-8").split()
    module = import_module(f"skshape{part}")
    for name in module.__all__:
        assert name in listed
        assert ">>>" in getattr(module, name).__doc__
