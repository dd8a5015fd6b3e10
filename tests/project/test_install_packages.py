"""scripts/install-packages, against stand-ins for Debian's tools."""

import os
import re
import subprocess

import pytest

from conftest import ROOT


@pytest.fixture
def install(tmp_path):
    """Returns the calls to apt-get, given shell patterns for the absent and offered packages."""

    def run(*groups, absent="none", offered="*", lists="main Packages", status=0):
        log = tmp_path / "log"
        log.write_text("")
        tools = {
            "dpkg-query": f'case "${{@: -1}}" in {absent}) exit 1 ;; esac; echo installed',
            "apt-cache": f'[ $1 = policy ] && echo "{lists}" && exit\n'
            f'case "$2" in {offered}) echo "Version: 1" ;; esac',
            "apt-get": f'echo "$@" >> "{log}"',
            "sudo": '"$@"',
        }
        for name, script in tools.items():
            (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
            (tmp_path / name).chmod(0o755)
        environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        command = [ROOT / "scripts" / "install-packages", *groups]
        assert subprocess.run(command, env=environment, check=False).returncode == status
        return log.read_text().splitlines()

    return run


def test_apt_is_not_called_when_nothing_is_missing(install):
    assert install("build", "test") == []


def test_only_what_is_missing_is_installed(install):
    update, installation = install("build", absent="cmake|valgrind")
    assert update.endswith(" update")
    assert installation.endswith("--no-install-recommends cmake")


def test_only_the_tests_need_qemu(install):
    assert install("build", absent="qemu*") == []
    assert install("test", absent="qemu*")[-1].endswith(" qemu-user")


def test_an_older_llvm_will_do(install):
    assert install("build", absent="llvm-2*") == []


@pytest.mark.parametrize(("offered", "chosen"), [("*", "llvm-22-dev"), ("*19*", "llvm-19-dev")])
def test_the_newest_llvm_on_offer_is_chosen(install, offered, chosen):
    assert install("build", absent="llvm-*", offered=offered)[-1].endswith(f" {chosen}")


def test_no_llvm_on_offer(install, capfd):
    install("build", absent="llvm-*", offered="none", status=1)
    assert "llvm-22-dev" in capfd.readouterr().err


def test_a_package_that_the_release_lacks_is_left_out(install):
    calls = install("test", absent="gcc-i686-linux-gnu|gcc-mips*", offered="gcc-mipsel*")
    assert calls[-1].endswith("--no-install-recommends gcc-mipsel-linux-gnu")


def test_nor_does_it_call_for_apt_again(install):
    assert install("test", absent="gcc-i686-linux-gnu", offered="none") == []


def test_unless_apt_has_no_lists_yet(install):
    (update,) = install("test", absent="gcc-i686-linux-gnu", offered="none", lists="")
    assert update.endswith(" update")


def test_the_qemu_group_is_what_setup_asks_for():
    asked = re.search(
        r"packages=\((.*?)\)", (ROOT / "src/tools/doctor/build-qemu").read_text(), re.DOTALL
    )
    command = [ROOT / "scripts" / "install-packages", "--list", "qemu"]
    assert set(subprocess.check_output(command, text=True).split()) == set(asked[1].split())
