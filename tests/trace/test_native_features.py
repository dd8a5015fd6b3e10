"""What a program learns of its processor under the native tracer, and what it may then use."""

from pathlib import Path

import pytest

from support.assembly import loop

NATIVE = ["--tracer", "native"]
COUNT = ["--engine", "count"]


def need(*flags):
    lacking = set(flags) - set(Path("/proc/cpuinfo").read_text().split())
    if lacking:
        pytest.skip(f"this machine lacks {', '.join(sorted(lacking))}")


def output(takt, program, *flags):
    return takt("run", *COUNT, *flags, "--", program).stdout


def features_seen(takt, build, *flags):
    return set(output(takt, build("cpu_features.c"), *NATIVE, *flags).split())


@pytest.mark.repeats("flags", "needs")
@pytest.mark.parametrize(
    ("flags", "needs"),
    [
        ("", "adx"),
        ("--hermetic --cpu znver4", "sse4a clwb"),
        ("--hermetic --cpu sapphirerapids,znver2", "clwb"),
        ("--hermetic --cpu core2", "ssse3"),
        ("--guest-cpu qemu64,family=0x17,-avx2,+avx2,+xsave,avx,sse4_1=on,stepping=3", "avx"),
    ],
)
def test_the_portable_set_is_qemus_leaf_for_leaf(takt, build, flags, needs):
    need(*needs.split())
    program = build("cpuid_leaves.c")
    qemu = ["--tracer", "qemu", *flags.split()]
    if not takt.estimate(program, flags=[*COUNT, *qemu])["tools"]["qemu"].startswith("7.2"):
        pytest.skip("the leaves are those of QEMU 7.2")
    assert output(takt, program, *NATIVE, *flags.split()) == output(takt, program, *qemu)


@pytest.mark.parametrize(
    ("flags", "seen"),
    [
        ("--cpu znver4", {"avx512f", "sha"}),
        ("--cpu znver4 --hermetic", set()),
        ("", set()),
        ("--cpu znver4,znver3", {"sha"}),
        ("--cpu znver4,skylake-avx512", {"avx512f"}),
        ("--cpu znver4 --hermetic --guest-cpu max", {"avx512f", "sha"}),
        ("--cpu znver4 --guest-cpu Haswell-noTSX,+sha-ni", {"sha"}),
    ],
)
def test_who_sees_avx512_and_sha(takt, build, flags, seen):
    need("avx512f", "sha_ni")
    assert features_seen(takt, build, *flags.split()) & {"avx512f", "sha"} == seen


def test_each_side_of_a_comparison_sees_its_own_cpu(takt, build):
    need("avx512f")
    program = build("hello.c")
    diff = takt.json("compare", *NATIVE, "--cpu", "znver3,znver4", program, program)
    seen = [diff["runs"][side]["guest_features"] for side in ("base", "new")]
    assert ["avx512f" in features for features in seen] == [False, True]


def test_a_diff_names_what_only_one_side_saw(takt, assemble):
    need("sha_ni")
    program = assemble("nop")
    base = takt.record(program, cpu="znver3", flags=[*NATIVE, "--hermetic"])
    new = takt.record(program, cpu="znver3", flags=NATIVE)
    assert any("only new saw sha" in line for line in takt.json("diff", base, new)["warnings"])


def test_native_shows_all_even_in_a_hermetic_run(takt, build, cache):
    need("sha_ni")
    description = cache / "takt" / "native-0123456789abcdef.json"
    description.parent.mkdir()
    description.write_text(takt("cpus", "znver3", "--format", "json").stdout)
    assert "sha" in features_seen(takt, build, "--hermetic", "--cpu", description)


def test_hidden_features_are_named(takt, assemble, tracer, tmp_path):
    profile, trace = tmp_path / "profile", tmp_path / "trace"
    flags = ["--cpu", "sapphirerapids", "-o", profile]
    summary = takt("run", *flags, "--save-trace", trace, "--", assemble("nop")).stderr
    report = takt.report(profile)
    hidden = report["hidden_features"]
    assert "amx" in hidden
    assert ("avx512f" in hidden) != ("avx512f" in report["guest_features"])
    assert f"cannot run here: {' '.join(hidden)}" in " ".join(summary.split())
    takt("run", *flags, "--trace", trace)
    assert takt.report(profile)["hidden_features"] == hidden


@pytest.mark.parametrize("option", ["Abacus", "qemu64,+abacus", "qemu64,model=256", "max,level=4"])
def test_an_option_that_only_qemu_might_know(takt, assemble, option):
    result = takt("run", *NATIVE, "--guest-cpu", option, "--", assemble("nop"), status=125)
    assert f"'{option.split(',')[-1]}'" in result.stderr
    assert "--tracer qemu" in result.stderr


@pytest.mark.parametrize("engine", ["fast", "count"])
def test_no_gate_passes_on_a_cpu_that_lacks_what_ran(takt, assemble, engine):
    need("avx512f")
    program = assemble(loop("x86_64", 100, "vpaddd %zmm1, %zmm2, %zmm3"))
    flags, limit = [*NATIVE, "--engine", engine], ["--limit", "instructions=1%"]
    profile = takt.record(program, cpu="znver4,znver3", flags=flags)
    assert [cpu["lacking_features"] for cpu in takt.report(profile)["cpus"]] == [[], ["avx512f"]]
    assert "znver3 lacks avx512f, which 100 of" in takt("report", profile).stdout
    takt("diff", "--cpu", "znver4", *limit, profile, profile)
    refused = takt("diff", "--cpu", "znver3", *limit, profile, profile, status=1)
    assert "uses avx512f, which znver3 lacks" in refused.stdout + refused.stderr
    takt("compare", *flags, "--cpu", "znver3", *limit, assemble("nop"), program, status=1)


@pytest.mark.repeats("cpu")
@pytest.mark.parametrize("cpu", ["znver4", "sandybridge", "core2", "haswell", "znver1", "btver2"])
def test_the_c_library_uses_nothing_that_the_cpu_lacks(takt, build, tracer, cpu):
    assert takt.estimate(build("hello.c"), cpu=cpu, flags=COUNT)["lacking_features"] == []


def test_haswell_has_aes_although_llvm_leaves_it_out(takt, assemble):
    program = assemble("aesenc %xmm1, %xmm2")
    report = takt.estimate(program, cpu="haswell,nehalem", flags=["--guest-cpu", "Haswell", *COUNT])
    assert [cpu["lacking_features"] for cpu in report["cpus"]] == [[], ["aes"]]


def test_a_hermetic_counter_and_random_numbers_repeat(takt, build):
    need("rdseed")
    program = build("counter_and_chance.c", "-mrdrnd", "-mrdseed")
    fixed = [output(takt, program, *NATIVE, "--hermetic") for _ in range(2)]
    assert fixed[0] == fixed[1]
    first, second, cpu, wide, seed, narrow, half = map(int, fixed[0].split())
    assert 20_000 <= second - first < 20_020
    assert (cpu, narrow >> 16, half >> 32) == (0, 2**48 - 1, 0)
    assert wide != seed
    report = takt.estimate(program, flags=[*NATIVE, "--hermetic"])
    assert (report["deterministic"], report["warnings"]) == (True, [])
    real = [output(takt, program, *NATIVE).split() for _ in range(2)]
    assert int(real[0][0]) < int(real[1][0])
    assert real[0][3] != real[1][3]


@pytest.mark.parametrize("flags", ["--cpu znver4", "--cpu znver4 --hermetic", "--cpu core2"])
def test_lazy_binding_keeps_512_bit_arguments(takt, build, flags):
    need("avx512f")
    library = build("lazy_vectors.c", "-mavx512f", "-DLIBRARY", "-shared", "-fPIC")
    program = build("lazy_vectors.c", "-mavx512f", library, "-Wl,-z,lazy")
    assert output(takt, program, *NATIVE, *flags.split()) == "1616\n"
