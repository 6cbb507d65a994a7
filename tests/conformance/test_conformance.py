"""The fake answers the table as real Ollama 0.24 did on the cassette, and as it does live."""

import json

import pytest

from tests.conformance.compare import cassette, furnish, outlines, run_table, twin
from tests.conformance.real import Programs, private_ollama
from tests.conformance.table import CASES, ROUTES, post

WRONG_VALUES = [None, True, 7, 1.5, "x", [], ["x"], [{}], {}]


@pytest.fixture(scope="module")
def recorded():
    with cassette("none") as played:
        answers = run_table("http://127.0.0.1:11434")
    assert played.all_played, "The table has changed. Run python -m tests.conformance.record"
    return answers


@pytest.fixture(scope="module")
def furnished_ollama():
    with private_ollama(Programs.installed()) as url:
        furnish(url)
        yield url


@pytest.mark.parametrize("case", CASES)
def test_the_fake_answers_as_the_real_server_did(case, recorded):
    with twin() as fake:
        assert outlines(fake.url, CASES[case]) == recorded[case]


@pytest.mark.live
def test_the_fake_answers_as_the_real_server_does(furnished_ollama):
    with twin() as fake:
        assert run_table(fake.url) == run_table(furnished_ollama)


def spoiled(value):
    """The value with each of its parts, in turn, replaced by each wrong value."""
    yield from WRONG_VALUES
    if isinstance(value, dict):
        yield from ({**value, key: wrong} for key in value for wrong in spoiled(value[key]))
    elif isinstance(value, list) and value:
        yield from ([wrong, *value[1:]] for wrong in spoiled(value[0]))


@pytest.mark.live
@pytest.mark.parametrize("path", ROUTES)
def test_a_wrong_type_anywhere_gets_the_real_error(path, furnished_ollama):
    good, changes = ROUTES[path]
    # The model is missing, so a request that passes validation costs the real server nothing.
    bodies = {
        json.dumps(good | wrong | {"model": "nope"})
        for change in [good, *changes]
        for wrong in spoiled(change)
        if isinstance(wrong, dict)
    }
    with twin() as fake:
        for body in sorted(bodies):
            asks = [post(path, body)]
            assert outlines(fake.url, asks) == outlines(furnished_ollama, asks), body
