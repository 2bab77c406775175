"""The manual's links, and the commands that it shows."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from app.cli import COMMANDS, cli

ROOT = Path(__file__).parents[1]
PATTERNS = ("*.md", "docs/*.md", "resources/models/*.md", "classifier/**/*.md")
PAGES = sorted(page for pattern in PATTERNS for page in ROOT.glob(pattern))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    """The file and the anchor of each link within the project."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_and_anchor_resolves(page):
    assert [
        (file, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ] == []


def test_the_readme_links_every_page_and_every_picture_is_used():
    assert {*ROOT.glob("docs/*.md")} <= {file for file, _ in links(ROOT / "README.md")}
    assert {*ROOT.glob("docs/images/*")} <= {file for page in PAGES for file, _ in links(page)}


def test_every_command_in_the_manual_has_the_options_shown():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    lines = [shlex.split(line) for line in re.findall(r"^mms-labeler (.*)", text, re.MULTILINE)]
    assert len(lines) > 10
    for name, *words in lines:
        command = get_command(cli).commands[name if name in COMMANDS else "open"]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= known, (name, words)
