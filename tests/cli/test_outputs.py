"""An output replaces only an empty file or an earlier output of its kind, and never an input."""

import gzip
import json
import os
import platform
import shutil
import sqlite3
from contextlib import closing

import pytest

from conftest import PROGRAMS, ROOT, Takt

FIXTURES = ROOT / "tests" / "fixtures"
PROFILE = FIXTURES / "v2.profile"
EXPORTS = ["callgrind", "pprof", "folded", "trace", "html"]
NOTES = b"Notes that took all week\n"
STACKS = "main;work 12\n"


@pytest.fixture
def takt(tmp_path):
    return Takt(tmp_path)


@pytest.fixture
def refuse(takt, tmp_path):
    """Expects a refusal that names the file, with nothing run and nothing changed."""

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def run(name, command, *arguments, status=None, **options):
        before = files()
        status = status or (125 if command == "run" else 1)
        result = takt(command, *arguments, status=status, **options)
        assert result.stdout == ""
        assert len(result.stderr.splitlines()) == 2
        assert name in result.stderr
        assert files() == before
        return result.stderr

    return run


@pytest.fixture
def hello(build):
    return build("hello.c", "-static")


@pytest.fixture(scope="module")
def nop(assemble):
    return assemble("nop")


@pytest.mark.parametrize("option", ["-o", "--save-trace"])
def test_run_replaces_a_strangers_file_only_by_force(takt, refuse, hello, nop, tmp_path, option):
    notes = tmp_path / "notes"
    notes.write_bytes(NOTES)
    (tmp_path / "link").symlink_to("notes")
    assert "--force" in refuse("notes", "run", option, "notes", hello)
    refuse("link", "run", "--cpu", "skylake,znver3", option, "link", hello)
    refuse("notes", "run", "--cpu", "native", option, "notes", "/bin/echo", "ran")
    takt("run", "--force", option, "link", nop)
    assert notes.read_bytes().startswith(b"SQLite" if option == "-o" else b"TAKTRACE")


def test_the_default_profile_and_a_replay_are_guarded(refuse, hello, tmp_path):
    with closing(sqlite3.connect(tmp_path / "takt.profile")) as database:
        database.execute("CREATE TABLE addresses (name)")
    refuse("takt.profile", "run", hello)
    refuse("takt.profile", "run", "--trace", FIXTURES / "v1.trace")


@pytest.mark.parametrize("earlier", ["v1.profile", "v2.profile", "cut", "empty"])
def test_earlier_outputs_and_empty_files_are_replaced(takt, nop, tmp_path, earlier):
    made = {"cut": PROFILE.read_bytes()[:5000], "empty": b""}
    contents = made[earlier] if earlier in made else (FIXTURES / earlier).read_bytes()
    (tmp_path / "p").write_bytes(contents)
    (tmp_path / "t").write_bytes((FIXTURES / "v1.trace").read_bytes() if contents else b"")
    takt("run", "-o", "p", "--save-trace", "t", nop)
    assert takt.report("p")["totals"]["instructions"] == 4
    assert os.fsencode(nop) in (tmp_path / "t").read_bytes()


def test_a_profile_and_a_trace_do_not_replace_each_other(refuse, hello, tmp_path):
    shutil.copy(PROFILE, tmp_path / "p")
    shutil.copy(FIXTURES / "v1.trace", tmp_path / "t")
    refuse("'t'", "run", "-o", "t", hello)
    refuse("'p'", "run", "--save-trace", "p", hello)


def test_two_outputs_do_not_meet_through_a_link(takt, hello, tmp_path):
    (tmp_path / "link").symlink_to("new")
    result = takt("run", "--force", "-o", "new", "--save-trace", "link", hello, status=125)
    assert "both" in result.stderr


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_no_force_replaces_an_input(refuse, hello, tmp_path, link):
    def description(name, inherits):
        fields = {"name": name, "arch": "x86_64", "inherits": inherits}
        return json.dumps({"schema_version": 1} | fields)

    shutil.copy(hello, tmp_path / "program")
    shutil.copy(PROFILE, tmp_path / "data")
    shutil.copy(FIXTURES / "v1.trace", tmp_path / "trace")
    (tmp_path / "base.json").write_text(description("base", "skylake"))
    (tmp_path / "heir.json").write_text(description("heir", "base.json"))
    for name in ["program", "data", "trace", "base.json"]:
        link(tmp_path / name, tmp_path / f"to-{name}")

    def forced(name, *arguments, **options):
        return refuse(f"to-{name}", "run", "--force", "-o", f"to-{name}", *arguments, **options)

    forced("program", "./program")
    for argument in ["data", "--in=data", "-idata", "@data"]:
        forced("data", "./program", argument)
    with (tmp_path / "data").open() as data:
        assert "stdin" in forced("data", "./program", stdin=data)
    forced("trace", "--trace", "trace")
    forced("base.json", "--cpu", "znver3,heir.json", "./program")
    forced("base.json", "--cpu", "heir.json", "--trace", "trace")
    refuse("to-data", "export", "--to", "html", "--force", "-o", "to-data", "data", status=2)


@pytest.mark.parametrize("option", ["-o", "--save-trace"])
def test_a_file_that_the_program_makes_is_kept_and_so_is_the_output(takt, tmp_path, option):
    command = ["--engine", "count", "sh", "-c", "echo result >made"]
    message = takt("run", option, "made", *command, status=125).stderr
    assert (tmp_path / "made").read_text() == "result\n"
    [aside] = tmp_path.glob("made.*")
    assert aside.name in message
    if option == "--save-trace":
        takt("run", "--engine", "count", "-o", "replayed", "--trace", aside)
    assert takt.report(aside if option == "-o" else "replayed")["complete"]


def test_compare_checks_every_profile_before_the_first_run(takt, refuse, nop, tmp_path):
    (tmp_path / "2.profile").write_bytes(NOTES)
    refuse("2.profile", "compare", "-o", ".", nop, nop)
    takt("compare", "--force", "-o", ".", nop, nop)
    refuse("1.profile", "compare", "-o", ".", nop, f"{nop} 1.profile")
    takt("compare", "-o", ".", nop, nop)


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_replaces_only_its_own_kind(takt, refuse, tmp_path, form):
    strangers = {
        "notes": NOTES,
        "profile": PROFILE.read_bytes(),
        "index.html": b'<!doctype html>\n<html lang="en">\n<head>\n',
        "valgrind": b"# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\n",
        "archive.gz": gzip.compress(NOTES),
        "events.json": b'{\n  "schema_version": 1,\n  "traceEvents": []\n}\n',
        "table.csv": b"name,count\nmain,12\n",
    }
    for other in EXPORTS:
        takt("export", "--to", other, "-o", other, FIXTURES / "v1.profile")
    for name, contents in strangers.items():
        (tmp_path / name).write_bytes(contents)
    for name in {*strangers, *EXPORTS} - {form}:
        refuse(name, "export", "--to", form, "-o", name, PROFILE)
    takt("export", "--to", form, "-o", form, PROFILE)
    takt("export", "--to", form, "--force", "-o", "notes", PROFILE)
    expected = takt("export", "--to", form, PROFILE, text=False).stdout
    assert (tmp_path / form).read_bytes() == (tmp_path / "notes").read_bytes() == expected


def test_folded_stacks_spare_what_the_profile_names(takt, refuse, build, tmp_path):
    source = shutil.copy(PROGRAMS / "hello.c", tmp_path)
    program = shutil.copy(build(source, "-static"), tmp_path)
    (tmp_path / "data").write_text(STACKS)
    profile = takt.record(program, "--in=data")
    for name in ["data", "hello.c", "hello"]:
        (tmp_path / name).write_text(STACKS)
        assert "names" in refuse(name, "export", "--to", "folded", "-o", name, profile)
    refuse("hello.c", "export", "--to", "html", "--force", "-o", "hello.c", profile)
    (tmp_path / "earlier").write_text(STACKS)
    takt("export", "--to", "folded", "-o", "earlier", profile)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 is calibrated")
def test_calibrate_spares_a_description_that_it_did_not_write(refuse, tmp_path):
    shutil.copy(ROOT / "data" / "cpus" / "skylake.json", tmp_path / "mine.json")
    refuse("mine.json", "calibrate", "-o", "mine.json")


@pytest.fixture
def suite(nop, tmp_path):
    commands = [{"name": "nop", "command": [str(nop)]}]
    (tmp_path / "suite.json").write_text(json.dumps({"schema_version": 1, "commands": commands}))
    return ["suite", "-o", "site", "suite.json"]


def test_a_suite_spares_a_strangers_page(takt, refuse, suite, tmp_path):
    page = tmp_path / "site" / "index.html"
    page.parent.mkdir()
    takt("export", "--to", "html", "-o", page, PROFILE)
    refuse("index.html", *suite)
    page.write_text("<!doctype html>\n<title>Home</title>\n")
    refuse("index.html", *suite)
    takt(*suite, "--force")
    takt(*suite)
    refuse("index.html", "export", "--to", "html", "-o", page, PROFILE)


def test_a_suite_spares_a_strangers_files_in_its_folder(takt, refuse, suite, tmp_path):
    job = tmp_path / takt.json(*suite)["rows"][0]["folder"]
    shutil.rmtree(job)
    job.mkdir()
    (job / "stdout").write_bytes(NOTES)
    refuse("stdout", *suite)
