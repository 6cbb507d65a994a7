"""The fake beside real Ollama 0.24 on generated requests: new ones live, and past differences offline."""

import os
import secrets

import pytest

from tests.conformance.compare import outlines
from tests.conformance.generated.search import KEPT, generate, read_cases, shrink, shrunk_differences
from tests.conformance.generated.servers import RealServer, Twin
from tests.conformance.real import Programs
from tests.conformance.table import MODEL, WHOLE, message, post

CASES = read_cases(KEPT)
REQUESTS = 2000


@pytest.fixture(scope="module")
def twin():
    with Twin() as twin:
        yield twin


@pytest.mark.parametrize("ask", CASES, ids=lambda ask: f"{ask.method} {ask.path} {ask.body!s:.200}")
def test_a_request_that_once_differed_gets_the_real_answer(ask, twin):
    assert twin.difference(ask, CASES[ask]) is None


def test_a_difference_is_seen_in_the_text_of_an_error(twin):
    ask = post("/api/chat", {"model": "nope"})
    headers = {"content-type": "application/json; charset=utf-8"}
    assert not twin.difference(ask, (404, headers, """{"error":"model 'nope' not found"}"""))
    assert twin.difference(ask, (404, headers, """{"error":"model nope not found"}"""))


def test_shrinking_leaves_only_what_matters():
    ask = post("/api/chat", MODEL | message() | {"format": {"type": "string", "pattern": "x"}})
    assert shrink(ask, lambda each: "pattern" in each.body).body == '{"format": {"pattern": "x"}}'


def test_the_cause_of_a_failed_format_is_logged(twin, caplog):
    twin.difference(
        post("/api/chat", MODEL | message() | WHOLE | {"format": {"pattern": r"^\d$"}}), (0, {}, "")
    )
    assert r"the escape in \d in the pattern ^\d$" in caplog.text


@pytest.mark.live
def test_under_one_new_request_in_200_differs(twin):
    seed = os.environ.get("DEXTERM_LIVE_SEED") or secrets.token_hex(4)
    with RealServer(Programs.installed()) as real:
        differences = shrunk_differences(generate(seed, REQUESTS), real, twin)
    report = "\n".join([f"Seed {seed}: {len(differences)} of {REQUESTS} differ.", *map(str, differences)])
    print(report)
    assert len(differences) < REQUESTS / 200, report


@pytest.mark.parametrize(
    "fields",
    [
        {"format": {"pattern": "^" + "(" * 100_000 + "$"}},
        {"format": {"pattern": "^a{" + "9" * 100_000 + "}$"}},
        {"template": " " * 500_000 + "{{ end }}"},
        {"template": "{{ if 1 }}" * 10_000},
    ],
    ids=["groups", "count", "spaces", "blocks"],
)
def test_an_enormous_pattern_or_template_gets_an_error_in_ollamas_form(fields, twin):
    (answer,) = outlines(twin.fake.url, [post("/api/generate", MODEL | {"prompt": "Hi"} | fields)])
    assert (answer["status"], list(answer["body"][0])) == (500, ["error"])


def test_a_template_is_filled_in(twin):
    template = '{{ if .System }}a{{ else if eq .Prompt "Hi" }} <{{ .Prompt }}> {{- end }}{{ .Response }}b'
    outlines(twin.fake.url, [post("/api/generate", MODEL | {"prompt": "Hi", "template": template})])
    assert twin.fake.requests[-1].prompt == " <Hi>"
