"""`takt suite` on this machine. tests/tools/suite_backends.py has SSH, Slurm and 200 jobs."""

import csv
import os
import shutil
import subprocess

import pytest

import suites
from browser import Browser
from conftest import ROOT
from loops import loop_program
from suites import AWKWARD_FOLDER, Project, job, wait_until

HOSTILE = "</script><img src=x>|,"


@pytest.fixture
def project(takt, build, tmp_path):
    return Project(takt, tmp_path / AWKWARD_FOLDER, build("suite_job.c", "-static"))


def test_words_arrive_unchanged(project):
    suites.check_words_arrive_unchanged(project)


def test_failures_spare_the_rest(project):
    suites.check_failures_spare_the_rest(project)


def test_resumes_after_a_kill(project):
    suites.check_resumes_after_kill(project, 6)


def test_only_a_change_of_contents_outdates_a_job(project, build):
    def reruns_after(change):
        change()
        project.run()
        return project.take_log()

    (project / "tree" / "deep").mkdir(parents=True)
    for name in ("a", "b", "listed", "tree/deep/leaf"):
        (project / name).write_text("1")
    commands = [job("a", "tree", "later"), job("b", files=["listed"])]
    assert len(reruns_after(lambda: project.write(*commands, options=["--engine=count"]))) == 4
    assert reruns_after((project / "job").touch) == []
    for name, outdated in {"a": "a", "listed": "b", "tree/deep/leaf": "tree"}.items():
        before = (project / name).stat()
        (project / name).write_text("2")
        os.utime(project / name, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert reruns_after(lambda: None) == [outdated]
    assert reruns_after((project / "later").touch) == ["later"]
    (profile,) = project.directory.glob("takt-suite/jobs/job-a-*/takt.profile")
    assert reruns_after(lambda: profile.write_text("damaged")) == ["a"]
    slow = build("suite_job.c", "-static", "-DSLOW")
    assert len(reruns_after(lambda: shutil.copy(slow, project / "job"))) == 4


def test_new_options_or_kept_variables_outdate_a_job(project):
    project.write(job(1))
    assert [project.run()["reused"] for _ in range(2)] == [0, 1]
    project.write(job(1), options=["--engine=count"])
    for value, reused in [("a", 0), ("a", 1), ("b", 0)]:
        environment = os.environ | {"TAKT_KEEP_ENV": "OTHER\nKEPT", "KEPT": value}
        assert project.run(env=environment)["reused"] == reused
    project.write(job(1))
    assert project.run(env=environment)["reused"] == 0


def test_a_rebuilt_child_outdates_a_job_and_its_own_output_does_not(project, build):
    project.write({"name": "sh", "command": ["sh", "-c", "./job 1 >$0; true", "made"]})
    assert [project.run()["reused"] for _ in range(2)] == [0, 1]
    shutil.copy(build("suite_job.c", "-static", "-DSLOW"), project / "job")
    assert project.run()["reused"] == 0


def test_a_program_rebuilt_while_it_runs_is_not_taken_for_finished(takt, project, build):
    project.write({"name": "sh", "command": ["sh", "-c", "./job 1; read x <gate; true"]})
    os.mkfifo(project / "gate")
    with subprocess.Popen([takt.path, "suite", "suite.json"], cwd=project.directory) as process:
        wait_until((project / "log").exists, "the job")
        with (project / "gate").open("w"):
            shutil.copy(build("suite_job.c", "-static", "-DSLOW"), project / "job")
    assert process.returncode == 0
    (project / "gate").unlink()
    assert project.run()["reused"] == 0


@pytest.fixture(scope="module")
def compared(takt):
    """Against its baseline, one job is the same, one is twice as long, one new and one failed."""
    project = Project(takt, takt.directory / "compared", "/bin/true")
    commands = [{"name": name, "command": [f"./{name}"]} for name in ("same", "grows")]
    loop_program(project / "same", {"f": 997})
    loop_program(project / "grows", {"f": 997})
    project.write(*commands)
    project.run("-o", "base")
    loop_program(project / "grows", {"f": 1997})
    added = [{"name": HOSTILE, "command": ["./same"]}, {"name": "absent", "command": ["./absent"]}]
    project.write(*commands, *added)
    project.call("--baseline=base", status=1)
    return project


def test_json_compares_with_the_baseline(compared):
    result = compared.run("--baseline=base", status=1)
    counts = [(row["base"]["instructions"], row["new"]["instructions"]) for row in result["rows"]]
    assert counts == [(2000, 2000), (2000, 4000), (None, 2000), (None, None)]
    same, grows, added, _ = result["rows"]
    assert (same["ratio"]["cycles"], grows["ratio"]["instructions"]) == (1, 2)
    assert result["mean_ratio"] == pytest.approx(grows["ratio"]["cycles"] ** 0.5)
    assert "baseline" in added["warnings"]


def test_the_other_formats_hold_the_same_table(compared):
    def printed(form):
        return compared.call("--baseline=base", f"--format={form}", status=1).stdout.splitlines()

    rows = list(csv.DictReader(printed("csv")))
    assert [row["name"] for row in rows] == ["same", "grows", HOSTILE, "absent"]
    assert rows[1]["new.instructions"] == "4000"
    text = printed("text")
    assert text[0].startswith("4 jobs, 1 failed: cycles +")
    assert text[4].split()[-2:] == ["+100.0%", "ok"]
    table = [line for line in printed("markdown") if line.startswith("|")]
    assert [line.replace("\\|", "").count("|") for line in table] == [8] * 6
    assert "+100.0%" in table[3]


def test_limits_judge_each_job(project):
    project.write(job(1))
    project.run("-o", "base")
    gate = ["--baseline=base", "--limit=instructions=1%"]
    assert project.run(*gate)["passed"]
    project.write(job(1, command=["./job", "{input}000"]))
    assert project.run(*gate, status=3)["rows"][0]["status"] == "exceeded"
    project.write(job(2))
    assert project.run(*gate, status=1)["rows"][0]["status"] == "unjudged"
    assert "also the output" in project.call("--baseline=base", "-o", "./base/", status=1).stderr
    assert "not the output of a suite" in project.call("--baseline=.", status=1).stderr


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_baseline_is_read(takt, project, version):
    folder = project / "base" / "jobs" / "job-1-skylake-869757feb0b0"
    folder.mkdir(parents=True)
    fixtures = ROOT / "tests" / "fixtures"
    shutil.copy(fixtures / f"suite-result-v{version}.json", folder / "result.json")
    shutil.copy(fixtures / "v1.profile", folder / "takt.profile")
    project.write(job(1))
    (row,) = project.run("--baseline=base")["rows"]
    totals = takt.report(fixtures / "v1.profile")["totals"]
    assert row["base"]["instructions"] == totals["instructions"]


@pytest.mark.long
def test_page(compared, tmp_path):
    compared.call("--baseline=base", status=1)
    page = Browser(tmp_path)
    try:
        page.open(compared / "takt-suite" / "index.html")
        assert page.texts("#job-table td.name") == ["same", "grows", HOSTILE, "absent"]
        assert not page.texts("img")
        assert "No such file" in page.texts("#job-notes")[0]
        page.press("f", *"grows")
        assert page.texts("#job-table td.name") == ["grows"]
        page.each("#job-table td.name", "e.click()")
        assert page.texts("#function-table td.name")[0] == "f"
    finally:
        page.close()
