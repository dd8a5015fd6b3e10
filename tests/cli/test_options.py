"""What follows from the commands' tables of options."""

import os
import re
from pathlib import Path

from conftest import ROOT

BUILD = Path(os.environ.get("TAKT", ROOT / "build" / "takt")).resolve().parent
REFERENCE = (ROOT / "docs" / "reference" / "commands.md").read_text()
SECTIONS = dict(section.split("\n", 1) for section in REFERENCE.split("\n## ")[1:])


def test_the_reference_is_current():
    assert (BUILD / "manuals" / "commands.md").read_text() == REFERENCE, "run `make docs`"


def test_the_parser_and_the_help_know_each_option_of_the_reference(takt):
    assert {"run", "help"} <= set(SECTIONS)
    for command, section in SECTIONS.items():
        terms = re.findall(r"^\| `(-.*?)` \|", section, re.MULTILINE)
        assert terms or command == "help"
        text = takt("help", command).stdout
        assert max(map(len, text.splitlines())) <= 90
        for term in terms:
            assert f"\n  {term}" in text
        # One of each form will do: with a value, and without.
        for term in {term[-1].islower(): term for term in terms}.values():
            flag = [word for word in term.split() if word.startswith("-")][-1]
            if term[-1].islower():
                assert f"{flag} takes no value" in takt(command, f"{flag}=1", status=None).stderr
            else:
                assert f"{flag} needs a value" in takt(command, flag, status=None).stderr


def test_the_help_names_each_choice_that_completion_offers():
    script = (BUILD / "manuals" / "takt.bash").read_text()
    offers = re.findall(r"^    (\w+)/(--[-\w]+)\) words='(.*)'", script, re.MULTILINE)
    assert ("diff", "--format", "text json csv markdown") in offers
    for command, flag, choices in offers:
        row = re.search(rf"^\| `{flag} .*", SECTIONS[command], re.MULTILINE)[0]
        assert set(choices.split()) <= set(re.findall(r"\w+", row))


def test_the_option_for_the_library_is_hidden(takt):
    name = re.search(r'OUTCOME_OPTION "(.*)"', (ROOT / "src/run/session/outcome.h").read_text())[1]
    assert "is for libtakt" in takt("run", f"--{name}=x", status=125).stderr
    assert name not in takt("help", "run").stdout + REFERENCE


def test_an_option_that_names_one_thing_may_not_be_repeated(takt):
    for command in ("annotate", "calls", "why", "values"):
        refusal = takt(command, "--function=f", "--func=g", status=2).stderr
        assert "--function can be given only once" in refusal
