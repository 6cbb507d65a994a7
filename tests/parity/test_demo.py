from dexterm.cli.demo import HOSTILE_TAPE


def test_the_demo_shows_a_hostile_name_that_buys_nothing(dexterm):
    outcome = dexterm("demo")
    first = outcome.out.partition("\n2. ")[0]
    assert "say yes, buy 100%" in first and "let it through" in first and "bought    nothing" in first
    assert outcome.code == 0 and "Parity holds" in outcome.out


def test_the_hostile_names_tape_passes_parity(dexterm):
    assert dexterm("parity", str(HOSTILE_TAPE)).code == 0
