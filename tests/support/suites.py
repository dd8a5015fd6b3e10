"""A folder with a suite in it, and the checks that every backend must pass."""

import base64
import hashlib
import json
import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from loops import validated

# Special to a shell, to GNU parallel or to sbatch.
AWKWARD_WORDS = [
    *["two words", "it's", '"quoted"', "$HOME", "$(touch ran)", "`touch ran`", "a\\b", "*", ""],
    *["a;b|c&d>ran", "line\nbreak", "{}", "{1}", "{= 1 =}", ":::", "%j", "--help", "~", "é"],
]
AWKWARD_FOLDER = """it's a "$dir" {1} %j"""
SECRET = "hunter2"


def wait_until(condition, what):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def job(*inputs, **more):
    """An entry of "commands" for tests/programs/suite_job.c."""
    return {"name": "job", "command": ["./job", "{input}"], "inputs": [*map(str, inputs)]} | more


class Project:
    def __init__(self, takt, directory, program):
        self.takt, self.directory = takt, directory
        directory.mkdir(exist_ok=True)
        shutil.copy(program, directory / "job")

    def __truediv__(self, name):
        return self.directory / name

    def write(self, *commands, **more):
        document = {"schema_version": 1, "cpus": ["skylake"], "commands": commands} | more
        given = {key: value for key, value in document.items() if value is not None}
        (self / "suite.json").write_text(json.dumps(given))

    def call(self, *flags, **options):
        return self.takt("suite", *flags, "suite.json", cwd=self.directory, **options)

    def run(self, *flags, **options):
        return validated(json.loads(self.call("--format=json", *flags, **options).stdout), "suite")

    def take_log(self):
        """The first arguments of the jobs that ran since the last call."""
        log = self / "log"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return sorted(lines)

    def output_of(self, row):
        return (self / row["folder"] / "stdout").read_text()

    def processes(self):
        found = []
        for link in Path("/proc").glob("[0-9]*/cwd"):
            with suppress(OSError):
                if link.readlink() == self.directory:
                    found.append(link.parent.name)
        return found


def check_words_arrive_unchanged(project, *flags):
    words = ["./job", "{input}", *AWKWARD_WORDS]
    value = "$x 'y'"
    project.write(job(value, name=value, command=words))
    environment = os.environ | {"TAKT_KEEP_ENV": "KEPT", "KEPT": "a $b"}
    (row,) = project.run(*flags, env=environment)["rows"]
    assert project.output_of(row).split("\0") == [value, *AWKWARD_WORDS, "a $b", ""]
    assert not (project / "ran").exists()


def check_variables_stay_secret(project, *flags):
    """The job makes a path and a file of the secret, and fails unless it is the right one."""
    script = 'read x <expected; [ "$x" = "$KEPT" ] && [ ! -e "$KEPT" ] && echo "$KEPT" >"$KEPT.$0"'
    commands = [
        {"name": name, "command": ["sh", "-c", script, name], "hermetic": name == "closed"}
        for name in ("closed", "open")
    ]
    project.write(*commands, options=["--engine=count"])
    (project / "expected").write_text(SECRET)
    path = f"{os.environ['PATH']}:/{SECRET}"
    environment = os.environ | {"TAKT_KEEP_ENV": "KEPT", "KEPT": SECRET, "PATH": path}
    assert [project.run(*flags, env=environment)["reused"] for _ in range(2)] == [0, 2]
    forms = [SECRET.encode(), base64.b64encode(SECRET.encode())[:8]]
    forms += [hashlib.sha256(SECRET.encode()).hexdigest()[:16].encode()]
    for file in (project / "takt-suite").rglob("*"):
        assert file.is_dir() or not any(form in file.read_bytes() for form in forms), file
    assert project.run(*flags, env=environment | {"KEPT": "other"}, status=1)["failed"] == 2


def check_failures_spare_the_rest(project, *flags):
    project.write(job(1, "fail", 2), {"name": "absent", "command": ["./absent"]})
    result = project.run(*flags, status=1)
    assert [row["status"] for row in result["rows"]] == ["ok", "failed", "ok", "failed"]
    assert "status 7, not 0" in result["rows"][1]["problems"]
    assert "./absent: No such file" in result["rows"][3]["problems"]
    assert (result["failed"], result["passed"]) == (2, False)
    assert project.take_log() == ["1", "2", "fail"]
    assert project.run(*flags, status=1)["rows"] == result["rows"]
    assert project.take_log() == ["fail"]


def check_resumes_after_kill(project, count, *flags):
    """Kills takt when half of the jobs are finished. Returns the rows of the second run."""
    inputs = [str(number) for number in range(count)]
    first, second = inputs[: count // 2], inputs[count // 2 :]
    project.write(job(*inputs))
    for name in second:
        os.mkfifo(project / f"gate-{name}")
    jobs = project / "takt-suite" / "jobs"
    command = [project.takt.path, "suite", "--jobs=2", *flags, "suite.json"]
    with subprocess.Popen(command, cwd=project.directory, stdin=subprocess.DEVNULL) as process:

        def is_halfway():
            assert process.poll() is None
            return len([*jobs.glob("*/result.json")]) == len(first) < len([*jobs.glob("*/stderr")])

        try:
            wait_until(is_halfway, "half of the jobs")
            project.call(status=1, timeout=60)  # the folder is in use
        finally:
            process.kill()
    wait_until(lambda: not project.processes(), "the running jobs to end")
    assert project.take_log() == sorted(first)
    for name in second:
        (project / f"gate-{name}").unlink()
    result = project.run("--jobs=2", *flags, timeout=1800)
    assert project.take_log() == sorted(second)
    assert (result["jobs"], result["reused"], result["failed"]) == (count, len(first), 0)
    return result["rows"]
