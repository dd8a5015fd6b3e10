"""The warning about instructions with no model counts them by mnemonic."""

from assembly import loop


def test_the_forms_of_a_mnemonic_are_named_once(takt, assemble):
    body = ".arch armv8-a+sve; add z0.d, z0.d, z1.d; add z2.s, z2.s, z1.s; sub z3.d, z3.d, z1.d"
    program = assemble(loop("aarch64", 100, body), "aarch64")
    flags = ["--engine", "mca", "--guest-cpu", "max"]
    warnings = takt.estimate(program, cpu="cortex-a55", flags=flags)["warnings"]
    (warning,) = (each for each in warnings if "no model" in each)
    assert warning.endswith(": add (200), sub (100)")
