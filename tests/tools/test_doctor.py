"""`takt doctor` and `takt setup`."""

import hashlib
import json
import os
import shutil
import subprocess

import jsonschema
import pytest

from conftest import ROOT

QEMU = shutil.which("qemu-x86_64")
PLUGINLESS = """case $1 in
--version) echo qemu-x86_64 version 10.0.2;;
-h) echo usage;;
*) echo "qemu: unknown option '${1#-}'" >&2; exit 1;;
esac"""


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def checks(takt, *arguments, **options):
    document = takt.json("doctor", *arguments, **options)
    jsonschema.validate(document, json.loads((ROOT / "schemas/doctor.schema.json").read_text()))
    assert document["ok"] == all(row["status"] != "failed" for row in document["rows"])
    return {row["check"]: row for row in document["rows"]}


@pytest.fixture
def shadow(tmp_path, monkeypatch):
    """A folder whose commands come before the system's."""
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    return tmp_path / "bin"


def test_a_working_system_passes(takt, arch, tracer):
    found = checks(takt, arch)
    own = ["runtime"] if tracer == "native" else ["qemu", "plugins"]
    for name in (*own, "compiler", "sysroot", "counts"):
        assert found[name]["status"] == "ok"


@pytest.mark.usefixtures("under_qemu")
def test_a_qemu_without_plugins_is_fixed_by_setup(takt, shadow):
    script(shadow / "qemu-x86_64", PLUGINLESS)
    found = checks(takt, "x86_64", status=1)
    assert found["plugins"]["remedy"] == "takt setup x86_64"
    assert found["counts"]["status"] == "skipped"
    assert "  takt setup x86_64\n" in takt("doctor", "x86_64", status=1).stdout
    assert "`takt setup x86_64`" in takt("run", "--", "true", status=125).stderr


def test_a_missing_compiler_names_its_packages(takt, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    found = checks(takt, "aarch64", status=1)
    assert found["qemu"]["remedy"] == "takt setup aarch64"
    assert found["compiler"]["remedy"].endswith("gcc-aarch64-linux-gnu libc6-dev-arm64-cross")


def test_a_missing_loader_names_its_package(takt, shadow):
    compiler = shutil.which("aarch64-linux-gnu-gcc")
    script(shadow / "aarch64-linux-gnu-gcc", f'exec {compiler} "$@" -Wl,-I/lib/absent.so')
    assert checks(takt, "aarch64", status=1)["sysroot"]["remedy"].endswith("libc6-arm64-cross")


def test_a_wrong_count_fails(takt, shadow):
    script(shadow / "gcc", f'sed -i "s/.rept /.rept 2*/" "$2"; exec {shutil.which("gcc")} "$@"')
    row = checks(takt, "x86_64", status=1)["counts"]
    assert row["detail"] == "32000 known instructions count as 64000"


def test_a_release_that_is_untested_gets_a_warning(takt, shadow):
    qemu = script(shadow / "qemu", PLUGINLESS.replace("10.0.2", "11.1.0"))
    row = checks(takt, "x86_64", "--qemu", qemu, status=1)["qemu"]
    assert (row["status"], "untested" in row["detail"]) == ("warning", True)


def test_usage_errors(takt):
    assert "not 'vax'" in takt("setup", "vax", status=2).stderr
    assert "one ARCH" in takt("doctor", "--qemu", QEMU, status=2).stderr


def test_setup_leaves_a_working_qemu_alone(takt, cache):
    assert QEMU in takt("setup", "x86_64").stdout
    assert not list(cache.iterdir())


def test_a_cached_qemu_that_no_longer_starts_is_passed_over(takt, cache):
    script(cache / "takt/qemu/qemu-x86_64", "exit 127")
    assert QEMU in takt("setup", "x86_64").stdout


def test_setup_names_the_packages_that_it_lacks(takt, shadow):
    script(shadow / "dpkg-query", 'case $* in *meson) exit 1;; *) echo "ii ";; esac')
    assert "`sudo apt-get install meson`" in takt("setup", "--force", status=1).stderr


@pytest.fixture
def distribution(tmp_path, shadow, monkeypatch):
    """A system whose QEMU has no plugins, and whose apt knows only a local repository. The source
    package in that builds a script which runs the real QEMU."""
    script(shadow / "qemu-x86_64", PLUGINLESS)
    script(shadow / "dpkg-query", 'echo "ii "')
    source, repository, etc = tmp_path / "qemu-10.0.2", tmp_path / "repository", tmp_path / "etc"
    script(source / "built", f'exec {QEMU} "$@"')
    script(
        source / "configure",
        "case $* in *=x86_64-linux-user\\ *--enable-plugins*) ;; *) exit 1;; esac\n"
        "printf 'rule cp\\n command = cp $in $out\\nbuild qemu-x86_64: cp ../source/built\\n'"
        " > build.ninja",
    )
    (source / "debian/source").mkdir(parents=True)
    (source / "VERSION").write_text("10.0.2\n")
    repository.mkdir()
    tar, dsc = repository / "qemu_10.0.2.tar.gz", repository / "qemu_10.0.2.dsc"
    subprocess.run(["tar", "-czf", tar, "-C", tmp_path, source.name], check=True)

    def describe(first_line, *files):
        text = f"{first_line}: qemu\nFormat: 3.0 (native)\nVersion: 10.0.2\nBinary: qemu-user\n"
        for field, digest in (("Files", hashlib.md5), ("Checksums-Sha256", hashlib.sha256)):
            text += f"{field}:\n"
            for file in files:
                content = file.read_bytes()
                text += f" {digest(content).hexdigest()} {len(content)} {file.name}\n"
        return text

    dsc.write_text(describe("Source", tar))
    (repository / "Sources").write_text(describe("Package", dsc, tar))
    (etc / "apt.conf.d").mkdir(parents=True)
    (etc / "sources.list").write_text(f"deb [trusted=yes] copy:{repository} ./\n")
    (etc / "config").write_text(f'Dir::Etc "{etc}";\n')
    monkeypatch.setenv("APT_CONFIG", str(etc / "config"))
    return tmp_path


@pytest.mark.long
def test_setup_builds_a_qemu_that_takt_then_finds(takt, distribution, cache):
    sources = (distribution / "etc/sources.list").read_text()
    folder = cache / "takt/qemu"
    assert f"{folder}/qemu-x86_64" in takt("setup", "x86_64").stdout
    assert sorted(path.name for path in folder.iterdir()) == ["build.log", "qemu-x86_64"]
    assert (distribution / "etc/sources.list").read_text() == sources
    takt("run", "--tracer", "qemu", "--engine", "count", "--", "true")
    assert takt("setup", "x86_64").stderr == ""


@pytest.mark.long
@pytest.mark.parametrize("fault", ["not signed", "Hash Sum mismatch"])
def test_setup_refuses_what_apt_cannot_verify(takt, distribution, cache, fault):
    if fault == "not signed":
        (distribution / "repository/Release").write_text("Suite: local\n")
        (distribution / "etc/sources.list").write_text(f"deb copy:{distribution}/repository ./\n")
    else:
        tar = distribution / "repository/qemu_10.0.2.tar.gz"
        tar.write_bytes(tar.read_bytes()[::-1])
    takt("setup", "x86_64", status=1)
    assert [path.name for path in (cache / "takt/qemu").iterdir()] == ["build.log"]
    # For a local file, apt 3 does not say why.
    words = "not signed" if fault == "not signed" else "Failed to fetch copy:"
    assert words in (cache / "takt/qemu/build.log").read_text()
