def test_a_json_key_given_twice_is_refused_and_widens_nothing(dexterm, home):
    home.mkdir()
    (home / "ai.json").write_text('{"restrictions": "observe", "restrictions": "paper"}')
    outcome = dexterm("ai", "restrictions")
    assert outcome.code == 1 and '"restrictions" is given twice' in outcome.err
