"""The probe on real Ollama, where two small models advertise tools and only one calls them."""

import httpx
import pytest

pytestmark = pytest.mark.live


@pytest.fixture(autouse=True)
def _on_the_real_server(dexterm, real_ollama):
    dexterm("ai", "engine", "ollama")
    dexterm("ai", "host", real_ollama)


def test_360m_advertises_tools_and_never_calls_them(dexterm, real_ollama):
    report = dexterm("ai", "probe", "--model", "smollm2:360m", "--json").json
    pulled = {
        model["name"]: model["digest"] for model in httpx.get(f"{real_ollama}/api/tags").json()["models"]
    }
    assert (report["tools"], report["context"], report["fit_for"]) == ("never_calls", 8192, ["observe"])
    assert report["digest"] == pulled["smollm2:360m"]
    assert [each["error"] for each in report["decisions"]] == [None] * 12
    assert report["cache"]["cached"] is True


def test_1_7b_makes_a_valid_call(dexterm):
    done = dexterm("ai", "probe", "--model", "smollm2:1.7b")
    # What it does with the result turns on the processor's rounding.
    assert "called the tool" in done.out


def test_a_model_without_tools_is_not_sent_any(dexterm):
    dexterm("ai", "ctx", 4096)
    done = dexterm("ai", "probe", "--model", "smollm2:360m-plain")
    assert "4,096 tokens, as loaded" in done.out
    assert "has no tool calling, so the analyst" in done.out


def test_status_loads_no_model(dexterm, real_ollama):
    dexterm("ai", "model", "smollm2:1.7b-plain")
    before = httpx.get(f"{real_ollama}/api/ps").json()
    assert dexterm("ai", "status", "--json").json["ctx"] == 8192
    assert httpx.get(f"{real_ollama}/api/ps").json() == before
