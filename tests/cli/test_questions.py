"""Runs every command on the page of questions."""

import re
import shlex

import pytest

from conftest import ROOT

PAGE = (ROOT / "docs/guide/questions.md").read_text()
COMMANDS = "".join(re.findall(r"^```sh\n(.*?)^```", PAGE, re.M | re.S)).splitlines()


def test_every_question_has_a_command():
    questions = PAGE.split("\n## ")[1:]
    assert questions
    assert all("```sh\ntakt " in question for question in questions)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.long
def test_command(takt, command):
    program, *arguments = shlex.split(command)
    assert program == "takt"
    printed = takt(*arguments, cwd=ROOT).stdout
    assert ("variance" if "--noise" in arguments else "cycles") in printed
    assert "removed" not in printed
