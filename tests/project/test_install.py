"""`make install`, the .deb, the installed library, the man pages and completion."""

import gzip
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import ROOT

pytestmark = pytest.mark.long
BUILD = Path(os.environ.get("TAKT", ROOT / "build" / "takt")).resolve().parent


def output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def make(target, destination):
    variables = [f"BUILD={BUILD}", f"DESTDIR={destination}", "PREFIX=/opt/my tools"]
    environment = os.environ | {"MAKEFLAGS": ""}
    output("make", "-C", ROOT, "--assume-old=built", target, *variables, env=environment)
    return destination / "opt" / "my tools"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    return make("install", folder / "stage").rename(folder / "moved, once")


@pytest.fixture(scope="module")
def helps():
    commands = re.findall(r"^  (\w+)", output(BUILD / "takt", "help"), re.MULTILINE)
    assert {"run", "help"} <= set(commands)
    return {command: output(BUILD / "takt", "help", command) for command in commands}


def options_in(text):
    return set(re.findall(r"^  (?:-\w, )?(-[-\w]+)", text, re.MULTILINE))


def test_a_moved_installation_runs_a_program(prefix, build, tmp_path):
    takt = tmp_path / "link"
    takt.symlink_to(prefix / "bin" / "takt")
    subprocess.run([takt, "run", "--", build("hello.c")], cwd=tmp_path, check=True)
    assert "main" in output(takt, "report", "--top", "all", cwd=tmp_path).split()


@pytest.fixture
def caller(tmp_path):
    return shutil.copytree(ROOT / "examples" / "library", tmp_path / "caller")


def pkg_config(prefix):
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    return shlex.split(output("pkg-config", "--cflags", "--libs", "takt", env=environment))


def run_caller(prefix, program):
    return output(program, env=os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib")})


def test_the_example_builds_by_pkg_config(prefix, caller):
    assert len((caller / "chain.c").read_text().splitlines()) <= 30
    output("cc", "-std=c99", "-pedantic", "-Wall", "chain.c", *pkg_config(prefix), cwd=caller)
    assert float(run_caller(prefix, caller / "a.out").split()[0]) == pytest.approx(3, abs=0.02)


def test_the_example_builds_by_cmake(prefix, caller):
    # CMake would pass this prefix, which has a comma, to the linker in -Wl,-rpath.
    flags = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_SKIP_RPATH=ON"]
    output("cmake", "-G", "Ninja", "-B", "out", *flags, cwd=caller)
    output("cmake", "--build", "out", cwd=caller)
    assert float(run_caller(prefix, caller / "out/chain").split()[0]) == pytest.approx(3, abs=0.02)


def test_the_library_exports_its_header_and_no_more(prefix):
    header = (prefix / "include/takt/takt.h").read_text()
    declared = {f"{name}@@TAKT_0.1" for name in re.findall(r"\b(takt_\w+)\(", header)}
    symbols = output("nm", "--dynamic", "--defined-only", "-j", prefix / "lib/libtakt.so")
    assert set(symbols.split()) == declared | {"TAKT_0.1"}
    assert "llvm" not in output("nm", "--dynamic", prefix / "lib/libtakt.so").lower()


def test_a_moved_library_runs_a_program_beside_its_callers_llvm(prefix, tmp_path):
    cache = (BUILD / "CMakeCache.txt").read_text()
    llvm_config = re.search(r"^LLVM_CONFIG:\w+=(.*)", cache, re.MULTILINE)[1]
    llvm = output(llvm_config, "--link-shared", "--libfiles").split()
    source = ROOT / "tests" / "programs" / "own_llvm.cpp"
    output("c++", source, *llvm, *pkg_config(prefix), cwd=tmp_path)
    assert run_caller(prefix, tmp_path / "a.out") == "1 instruction, status 1, 0 targets, then 2\n"


def test_uninstall_removes_only_what_was_installed(tmp_path):
    prefix = make("install", tmp_path)
    others = {prefix / "bin" / "other", prefix / "share/man/man1/other.1.gz"}
    for other in others:
        other.touch()
    make("uninstall", tmp_path)
    assert {path for path in tmp_path.rglob("*") if not path.is_dir()} == others


def test_a_man_page_holds_every_word_of_its_help(prefix, helps):
    for command, text in helps.items():
        source = gzip.decompress((prefix / f"share/man/man1/takt-{command}.1.gz").read_bytes())
        page = output(
            "groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=999n", input=source.decode()
        )
        assert " ".join(text.replace("`", "").split()[1:]) in " ".join(
            page.replace("DESCRIPTION", "").replace("\nOPTIONS\n", "").split()
        )


def bash_offers(prefix, line):
    script = """source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                _takt "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/takt"
    return output(
        "bash", "-c", script, "-", completion, prefix / "bin/takt", *line.split(" ")
    ).split()


def test_bash_offers_every_command_and_option(prefix, helps):
    assert bash_offers(prefix, "help ") == list(helps)
    for command, text in helps.items():
        assert options_in(text) <= set(bash_offers(prefix, f"{command} -"))


CASES = [
    ("ann", "annotate"),
    ("run --only-m", "--only-main"),
    ("run --engine cou", "count"),
    ("report --by instr", "instruction"),
    ("diff --format mark", "markdown"),
    ("export --to ht", "html"),
    ("run --cpu haswe", "haswell"),
    ("run -- sha256su", "sha256sum"),
]


@pytest.mark.parametrize(("line", "word"), CASES)
def test_bash_completes(prefix, line, word):
    assert bash_offers(prefix, line) == [word]


def test_zsh_completes(prefix, tmp_path):
    """Types each line and a tab into a real zsh, whose Enter then logs the line."""
    (tmp_path / ".zshrc").write_text(
        f"fpath+=({shlex.quote(str(prefix / 'share/zsh/site-functions'))})\n"
        "autoload compinit; compinit -u -D\n"
        "log() { print -r -- $BUFFER >>log; BUFFER= }; zle -N log; bindkey '^T' log\n"
        "PS1=ready\n"
    )
    keys = "".join(f"takt {line}\t\x14" for line, _ in CASES) + "exit"
    script = """zmodload zsh/zpty; zpty shell zsh -d -i; zpty -r shell text '*ready*'
                zpty -w shell "$1"; zpty -r shell >/dev/null; true"""
    environment = os.environ | {"ZDOTDIR": str(tmp_path), "TERM": "vt100"}
    environment["PATH"] = f"{prefix}/bin:{environment['PATH']}"
    output("zsh", "-fc", script, "-", keys, cwd=tmp_path, env=environment, timeout=120)
    lines = (tmp_path / "log").read_text().splitlines()
    assert [line.split()[-1].rstrip("=") for line in lines] == [word for _, word in CASES]


def test_the_deb_has_its_files_and_dependencies(tmp_path):
    command = [ROOT / "packaging" / "build-deb", BUILD, tmp_path]
    environment = os.environ | {"DPKG_DEB_COMPRESSOR_TYPE": "none"}
    package = subprocess.check_output(command, env=environment, text=True).strip()
    depends = output("dpkg-deb", "--field", package, "Depends")
    libraries = {"libc6", "libjansson4", "liblzma5", "libseccomp2", "libsqlite3-0"}
    assert libraries <= set(re.split("[ ,]", depends))
    assert "libzydis" in depends
    assert "qemu" not in depends
    assert "qemu-user" in output("dpkg-deb", "--field", package, "Recommends")
    assert "libsodium" in depends
    assert "llvm" not in depends
    assert {
        "./usr/bin/takt",
        "./usr/include/takt/takt.h",
        "./usr/lib/cmake/takt/takt-config.cmake",
        "./usr/lib/libtakt.so.0",
        "./usr/lib/pkgconfig/takt.pc",
        "./usr/lib/takt/takt-plugin.so",
        "./usr/lib/takt/takt-runtime",
        "./usr/share/doc/takt/copyright",
        "./usr/share/doc/takt/docs/README.md",
        "./usr/share/doc/takt/docs/reference/commands.md",
        "./usr/share/man/man1/takt.1.gz",
        "./usr/share/zsh/vendor-completions/_takt",
    } <= set(output("dpkg-deb", "--contents", package).split())
