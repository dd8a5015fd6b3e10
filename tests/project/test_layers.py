"""scripts/check-layers, on small trees."""

import subprocess

import pytest

from conftest import ROOT


def check(root, files, layers="# lowest first\nlow\nmid/a\nmid/b\n"):
    tree = {"layers": layers, "low/x.h": "", "mid/a/x.h": "", "mid/b/x.h": ""}
    for name, text in (tree | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    command = [ROOT / "scripts" / "check-layers", "."]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert result.returncode == (1 if result.stderr else 0)
    return result.stderr.splitlines()


def test_includes_of_earlier_layers_pass(tmp_path):
    names = ['"low/x.h"', '"mid/a/x.h"', '"mid/b/x.h"', '"x.h"', "<sys/stat.h>", '"generated.h"']
    assert check(tmp_path, {"mid/b/y.c": "".join(f"#include {name}\n" for name in names)}) == []


@pytest.mark.parametrize("name", ["y.c", "y.h", "y.cpp"])
@pytest.mark.parametrize(
    "line", ['#include "mid/b/x.h"', "#  include <mid/b/x.h>", '#include "../b/x.h"']
)
def test_an_include_of_a_later_layer_fails(tmp_path, name, line):
    assert check(tmp_path, {f"mid/a/{name}": f"int x;\n{line}\n"}) == [
        f"mid/a/{name}:2: mid/a may not include mid/b/x.h, of a later layer"
    ]


def test_the_list_must_name_each_folder_once(tmp_path):
    assert check(tmp_path, {}, "low\nmid/a\nlow\ngone\n") == [
        "layers: gone has no sources",
        "layers: low must be listed once",
        "layers: mid/b must be listed once",
    ]
