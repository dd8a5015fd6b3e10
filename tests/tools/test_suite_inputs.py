"""A suite runs a job again when anything that it used has changed, and only then."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import ARCHITECTURES, ROOT
from suites import AWKWARD_FOLDER, Project, job

OTHERS = ["arm", "i386", "mips", "mipsel", "ppc64le", "riscv64", "s390x"]
EVERY_ARCH = [*ARCHITECTURES, *(pytest.param(name, marks=pytest.mark.long) for name in OTHERS)]
COUNT = ["--engine=count"]


@pytest.fixture
def project(takt, build, tmp_path):
    return Project(takt, tmp_path / AWKWARD_FOLDER, build("suite_job.c", "-static"))


def define(project, *command, **more):
    project.write({"name": "it", "command": command}, **{"options": COUNT} | more)


def check_resumes(project, **options):
    """The suite has changed, so it runs; then it has not."""
    first, second = project.run(**options), project.run(**options)
    assert (first["reused"], second["reused"]) == (0, second["jobs"])
    return second["rows"][0]


def repoint(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def result_of(project, row):
    return json.loads((project / row["folder"] / "result.json").read_text())


@pytest.mark.parametrize("name", EVERY_ARCH)
@pytest.mark.repeats("name")
def test_every_look_at_a_path_is_watched(project, build, name):
    for folder in ("in", "listed"):
        (project / folder).mkdir()
    shutil.copy(build("use_paths.c", "-static", arch=name), project / "uses")
    commands = [
        {"name": "paths", "command": ["./uses"]},
        {"name": "net", "command": ["./uses", ""]},
    ]
    project.write(*commands, options=COUNT, cpus=None)
    paths, network = project.run()["rows"]
    assert "socket" in result_of(project, network)["never_reused"]
    watched = {entry["path"] for entry in result_of(project, paths)["basis"]["inputs"]}
    calls = project.output_of(paths).split()
    assert len(calls) >= 10
    assert {path.split("/in/")[1] for path in watched if "/in/" in path} == set(calls)
    assert project.run()["reused"] == 1
    for new in ("listed/entry", f"in/{random.Random(name).choice(calls)}"):
        (project / new).touch()
        assert project.run()["reused"] == 0


def test_a_library_is_watched_by_the_path_that_was_used(project):
    def compile_c(text, *flags):
        command = ["gcc", "-xc", "-", *flags]
        subprocess.run(command, input=text, text=True, cwd=project.directory, check=True)

    for iterations in (1000, 9000):
        source = f'void f(void) {{ for (int i = 0; i < {iterations}; i++) __asm__("nop"); }}'
        compile_c(source, "-O1", "-shared", "-o", f"libf.so.{iterations}")
    repoint(project / "libf.so", "libf.so.1000")
    compile_c("void f(void); int main() { f(); }", "-L.", "-lf", "-Wl,-rpath,$ORIGIN/a:$ORIGIN")
    define(project, "./a.out")
    short = check_resumes(project)["new"]["instructions"]
    repoint(project / "libf.so", "libf.so.9000")
    assert check_resumes(project)["new"]["instructions"] - short == 8000 * 3
    (project / "a").mkdir()
    shutil.copy(project / "libf.so.1000", project / "a" / "libf.so")
    assert check_resumes(project)["new"]["instructions"] < short + 8000


@pytest.mark.long
def test_an_imported_module_is_watched_in_a_child(project):
    define(project, "sh", "-c", "perl -I. -MMine -e 1; true")
    for text in ("one", "two"):
        (project / "Mine.pm").write_text(f"print '{text}';")
        assert project.output_of(check_resumes(project)) == text


def test_a_cpu_file_that_is_inherited_is_watched(project):
    def describe(name, parent):
        fields = {"schema_version": 1, "name": name, "arch": "x86_64", "inherits": parent}
        (project / f"{name}.json").write_text(json.dumps(fields))

    describe("child", "parent.json")
    project.write(job(1000), cpus=["child.json"])
    cycles = set()
    for parent in ("skylake", "znver3"):
        describe("parent", parent)
        cycles.add(check_resumes(project)["new"]["cycles"])
    assert len(cycles) == 2


@pytest.mark.parametrize("command", [["./script"], ["sh", "-c", "./script; true"]])
def test_the_interpreter_of_a_script_is_watched(project, command):
    (project / "script").write_text("#!./interpreter\n")
    (project / "script").chmod(0o755)
    define(project, *command)
    for target, output in (("/bin/echo", "./script\n"), ("/bin/true", "")):
        repoint(project / "interpreter", target)
        assert project.output_of(check_resumes(project)) == output


def test_a_file_is_watched_in_the_sysroot(project):
    root = project / "root"
    root.mkdir()
    (project / "script").write_text("read x </absent; echo $x")
    for name in ("lib", "lib64"):
        (root / name).symlink_to(f"/{name}")
    define(project, "sh", "script", options=[*COUNT, "--sysroot=root"])
    check_resumes(project)
    (root / "absent").write_text("here\n")
    assert project.output_of(check_resumes(project)) == "here\n"


@pytest.mark.usefixtures("under_qemu")
def test_path_matters_only_where_it_finds_another_program_or_qemu(project, tmp_path):
    define(project, "true")
    check_resumes(project)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert project.run(env=environment)["reused"] == 1
    shutil.copy("/bin/echo", tmp_path / "true")
    assert project.output_of(check_resumes(project, env=environment)) == "\n"
    wrapper = tmp_path / "qemu-x86_64"
    wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("qemu-x86_64")} "$@"\n')
    wrapper.chmod(0o755)
    assert project.run(env=environment)["reused"] == 0


@pytest.mark.long
def test_takt_its_plugin_and_a_wrapped_qemu_are_watched(takt, project, tmp_path):
    originals = [takt.path, takt.path.with_name("takt-plugin.so"), shutil.which("qemu-x86_64")]
    copies = [shutil.copy(original, tmp_path) for original in originals]
    (project / "wrapper").write_text(f'#!/bin/sh\nexec {copies[2]} "$@"\n')
    (project / "wrapper").chmod(0o755)
    project.takt = type(takt)(takt.directory)
    project.takt.path = copies[0]
    define(project, "./job", "1", options=[*COUNT, "--qemu=./wrapper"])
    check_resumes(project)
    for copy in copies:
        with Path(copy).open("ab") as file:
            file.write(b"\0")
        check_resumes(project)


def test_the_tracer_and_its_runtime_are_watched(takt, project, tmp_path, monkeypatch):
    monkeypatch.delenv("TAKT_TRACER", raising=False)
    project.takt = type(takt)(takt.directory)
    project.takt.path = shutil.copy(takt.path, tmp_path)
    shutil.copy(takt.path.with_name("takt-plugin.so"), tmp_path)
    runtime = shutil.copy(takt.path.with_name("takt-runtime"), tmp_path)
    define(project, "./job", "1")
    check_resumes(project)
    with Path(runtime).open("ab") as file:
        file.write(b"\0")
    check_resumes(project)
    monkeypatch.setenv("TAKT_TRACER", "qemu")
    check_resumes(project)


def test_the_environment_matters_unless_the_job_is_hermetic(project):
    project.write(job(1), job(2, name="open", hermetic=False), options=COUNT)
    for value, ran in (("a", ["1", "2"]), ("a", []), ("b", ["2"])):
        project.run(env=os.environ | {"KEPT": value})
        assert project.take_log() == ran


def test_a_time_that_the_job_asked_for_is_watched(project):
    define(project, "sh", "-c", "[ a -nt b ]; echo $?")
    (project / "a").touch()
    (project / "b").touch()
    for time, answer in ((1, "1\n"), (2**31 - 1, "0\n")):
        os.utime(project / "a", (time, time))
        assert project.output_of(check_resumes(project)) == answer


@pytest.mark.parametrize(
    "script",
    [
        "echo $$ >out; read x <out",
        "echo *; [ -e out ] || echo $$ >out",
        "t=$(mktemp -d $0.XXX); cp in $t/x; ln -s x $t/y; mv $t/y out$0; rm -r $t",
        "mkdir -p made; cp in made/$0; echo made/*",
        "read n <count$0; echo 1$n >count$0",
    ],
)
@pytest.mark.long
def test_what_jobs_write_does_not_outdate_them(project, script):
    (project / "in").write_text("1")
    command = {"name": "it", "command": ["sh", "-c", script, "{input}"], "inputs": ["1", "2"]}
    project.write(command, options=COUNT)
    project.run("--jobs=1")
    assert project.run()["reused"] == 2


def test_a_file_that_the_job_wrote_is_input_once_another_changes_it(project):
    define(project, "sh", "-c", "[ -e cache ] || echo made >cache; read x <cache; echo $x")
    assert project.output_of(check_resumes(project)) == "made\n"
    (project / "cache").write_text("given\n")
    assert project.output_of(check_resumes(project)) == "given\n"


def test_a_file_that_is_rewritten_in_place_is_new_input_when_it_is_given_so(project):
    define(project, "sh", "-c", "read x <data; echo $x; echo tidy >data")
    for text in ("untidy\n", "tidy\n"):
        (project / "data").write_text(text)
        os.utime(project / "data", (1, 1))
        assert project.output_of(check_resumes(project)) == text


def test_a_job_that_leaves_qemu_is_never_reused(project, build):
    shutil.copy(build("hello.c", "-static", arch="aarch64"), project / "foreign")
    shutil.copy("/bin/true", project / "native")
    define(project, "sh", "-c", "./absent; ./foreign; true")
    check_resumes(project)  # an exec that fails ran nothing
    if os.geteuid() != 0:
        pytest.skip("only root can make a set-user-ID program of another user")
    os.chown(project / "native", 65534, -1)
    (project / "native").chmod(0o4755)
    define(project, "sh", "-c", "./native; true")
    project.run()
    result = project.run()
    assert result["reused"] == 0
    assert "could not trace" in result_of(project, result["rows"][0])["never_reused"]


def test_a_job_that_reads_a_pipe_is_never_reused(project):
    os.mkfifo(project / "pipe")
    define(project, "sh", "-c", "true <pipe")
    held = os.open(project / "pipe", os.O_RDWR)
    assert [project.run()["reused"] for _ in range(2)] == [0, 0]
    os.close(held)


def test_a_result_of_version_1_is_replaced(project):
    project.write(job(1), options=COUNT)
    folder = project / project.run()["rows"][0]["folder"]
    shutil.copy(ROOT / "tests" / "fixtures" / "suite-result-v1.json", folder / "result.json")
    check_resumes(project)
