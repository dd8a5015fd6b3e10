"""What `takt suite` makes of its file. No job runs: the backend's tool is not in PATH."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conftest import ROOT
from loops import validated
from suites import Project, job

CLEAN = (ROOT / "tests" / "fixtures" / "suite-v1.json").read_text()


@pytest.fixture(scope="module")
def project(takt):
    return Project(takt, takt.directory / "project", "/bin/true")


def definitions(project):
    no_tools = os.environ | {"PATH": "/nonexistent"}
    result = project.call("--slurm", "--format=json", env=no_tools, status=1)
    assert "cannot find sbatch" in result.stderr
    rows = validated(json.loads(result.stdout), "suite")["rows"]
    assert {row["status"] for row in rows} == {"not run"}
    orders = [json.loads((project / row["folder"] / "order.json").read_text()) for row in rows]
    return [order["definition"] for order in orders]


@pytest.mark.parametrize(
    "text",
    [CLEAN, CLEAN.replace("\n", "\r\n"), "\ufeff" + CLEAN, "\n" + CLEAN.replace("\n", "\n\n \n")],
    ids=["clean", "crlf", "bom", "blank"],
)
def test_version_1_reads_the_same_however_it_is_saved(project, text):
    validated(json.loads(CLEAN), "suite-file")
    (project / "suite.json").write_bytes(text.encode())
    matrix = [
        (["./job", name], ["--hermetic", f"--cpu={cpu}", "--no-calls"], 0)
        for name in ("10", "20")
        for cpu in ("skylake", "znver3")
    ]
    assert [(d["command"], d["options"], d["exit_status"]) for d in definitions(project)] == [
        *matrix,
        (["./job", "fail"], ["--cpu=haswell", "--no-calls", "--engine", "count"], 7),
    ]


@settings(max_examples=10)
@given(st.lists(st.text("aA/. {}$é\n", min_size=1, max_size=20), min_size=1, unique=True))
def test_each_input_has_a_folder_of_its_own(project, inputs):
    project.write(job(*inputs))
    assert [d["command"][1] for d in definitions(project)] == inputs


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (job(2, input=[]), "unknown key commands[1].input\n      did you mean inputs?"),
        (job(2, command="./job 2"), "commands[1].command must be a list"),
        (job(2, command=["./job", 2]), "commands[1].command[1] must be a string"),
        (job(2, hermetic="yes"), "commands[1].hermetic must be true or false"),
        (job(2, exit_status=256), "commands[1].exit_status must be a whole number"),
        (job(2, cpus=["a,b"]), "commands[1].cpus[0] has a comma"),
        (job(), "commands[1].inputs must not be empty"),
        ({"command": ["a"]}, "commands[1].name is missing"),
        ("./job", "commands[1] must be an object"),
        (job(1, cpus=["Skylake"]), "commands[1] repeats a job"),
        (job(2, command=["./job"]), "commands[1] has inputs, but no {input}"),
        ({"name": "a", "command": ["{input}"]}, "commands[1] uses {input}, but has no inputs"),
        (job(2, options=["--bogus"]), "in the options for commands[1], "),
        (job(2, options=["--cpu=znver3"]), '--cpu belongs in "cpus"'),
        (job(2, options=["word"]), "'word' is not an option"),
        (job(2, options=["--help"]), "--help runs no program"),
        (job(2, files=["absent"]), "commands[1].files[0]: cannot read 'absent'"),
        (job(*range(1000), cpus=[*map(str, range(100))]), "past 100000 jobs"),
    ],
)
def test_an_error_has_its_place(project, second, message):
    project.write(job(1), second)
    assert message in project.call(status=1).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{"schema_version": 1,\n "cpus": [,]}', "line 2, column 11"),
        (b'{"schema_version": 1, "schema_version": 1}', "duplicate object key"),
        (b'{"schema_version": 2, "new": 1}', "needs a newer takt"),
        (b'{"schema_version": 1, "CPUS": []}', "unknown key CPUS"),
        (CLEAN.encode("utf-16"), "in UTF-8"),
        (b"[]", "must be a JSON object"),
        (b"", "line 1"),
        (b" " * (5 << 20), "at most 4 MiB"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_suite_is_refused(project, text, message):
    (project / "suite.json").write_bytes(text)
    stderr = project.call(status=1).stderr
    assert stderr.startswith("takt: suite.json: ")
    assert message in stderr


@pytest.mark.parametrize(
    "flags",
    [["--jobs=0"], ["--limit=cycles=1%"], ["--slurm", "--slurm"], ["--backend-option=x"], ["a"]],
)
def test_usage_errors(project, flags):
    project.call(*flags, status=2)
