"""The manual's links lead somewhere, and its reference covers the command line."""

import re
from pathlib import Path

import click
import pytest

from edge.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("models/*.md"), *ROOT.glob("docs/**/*.md")]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_page_that_the_code_names_exists():
    files = [*ROOT.glob("deploy/*.service")]
    files += [f for top in ("edge", "export", "benchmarks") for f in (ROOT / top).rglob("*.py")]
    named = {page for f in files for page in re.findall(r"docs/[\w/-]+\.md", f.read_text("utf-8"))}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def names_in(command):
    for option in command.params:
        if isinstance(option, click.Option):
            yield from option.opts + option.secondary_opts
    for name, inner in getattr(command, "commands", {}).items():
        yield name
        yield from names_in(inner)


def test_every_command_and_option_is_in_the_reference():
    text = prose(ROOT / "docs" / "command-line.md") + prose(ROOT / "docs" / "formats.md")
    documented = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", text))))
    assert set(names_in(main)) - documented == set()
