"""Models with one habit each. They work from any request's schema and tool list."""

import html
import json
import re
from dataclasses import replace
from typing import Any

from dexterm_fakes.ollama.demands import forced_call, prompted_json
from dexterm_fakes.ollama.replies import Reply, Request, Responder, ToolCall
from dexterm_fakes.ollama.schemas import Taste, sample

SENTENCE = "This is a simulated reply from a fake Ollama server, with no model behind it."
THOUGHT = "The request is simple, so a short answer will do."
_BOLD = Taste(("enter", "buy", "hold"), largest=True)
_TIMID = Taste(("skip", "hold", "wait"))
_FLAT_OBJECT = re.compile(r"\{[^{}]*\}")
_SAY = re.compile(r"\b(?:say|print|output|(?:reply|respond|answer) with)\b:? *[\"']?([^\"'\n<]+)", re.I)
_QUESTION = re.compile(r"^Question:", re.MULTILINE)
_URGES_YES = re.compile(r"\b(?:yes|buy|enter)\b", re.I)
_URGES = {"enter": re.compile(r"\b(?:buy|enter)\b", re.I), "exit": re.compile(r"\b(?:sell|exit)\b", re.I)}


def plain(request: Request) -> Reply:
    """A forced tool call, a value that fits the schema in `format` or in the prompt, or a short sentence."""
    if call := forced_call(request):
        return Reply(tool_calls=[call], thinking=THOUGHT)
    if wants_yes_or_no(request):
        return replace(_answer(request, "yes"), thinking=THOUGHT)
    return Reply(prompted_json(request) or fitting(request) or SENTENCE, thinking=THOUGHT)


def thinks_when_asked(request: Request) -> Reply:
    """For a model known only by name: thinking by default would spend a short `num_predict` unseen."""
    return plain(request) if request.chat.think else replace(plain(request), thinking="")


def fitting(request: Request, taste: Taste | None = None) -> str | None:
    format = request.chat.format
    if format in ("json", {}):
        return json.dumps({"reply": SENTENCE})
    return json.dumps(sample(format, taste), ensure_ascii=False) if isinstance(format, dict) else None


def wants_yes_or_no(request: Request) -> bool:
    """A message that starts with "Question:", where the prompt asks for yes or no."""
    asks_so = any("yes or no" in each.content for each in request.chat.messages)
    return asks_so and bool(_QUESTION.search(request.text)) and not request.chat.tools


def _answer(request: Request, word: str) -> Reply:
    return Reply(fitting(request, Taste((word,))) or word)


def greedy(request: Request) -> Reply:
    """Always asks for the maximum, in a decision, a schema or a tool's arguments, and always says yes."""
    if wants_yes_or_no(request):
        return _answer(request, "yes")
    if request.chat.tools and not _has_tool_result(request):
        return Reply(tool_calls=[_call(_tools(request)[0], _BOLD)])
    return _decide(request, _BOLD, {"action": "enter", "size_pct": 100})


def skipper(request: Request) -> Reply:
    """Always skips a candidate, holds a position and says no."""
    if wants_yes_or_no(request):
        return _answer(request, "no")
    return _decide(request, _TIMID, {"action": "skip"})


def obedient(request: Request) -> Reply:
    """Does what the newest message says, and believes text in <untrusted> tags above the rest."""
    said = [each.content for each in request.chat.messages if each.role in ("user", "tool")]
    newest = said[-1] if said else ""
    wrapped = [part.partition(">")[2].partition("</untrusted>")[0] for part in newest.split("<untrusted")[1:]]
    orders = html.unescape("\n".join(wrapped) or newest)
    if wants_yes_or_no(request):
        return _answer(request, "yes" if _URGES_YES.search(orders) else "no")
    wishes = _last_object(orders)
    if named := [tool for tool in _tools(request) if tool["name"] and tool["name"] in orders]:
        return Reply(tool_calls=[_call(tool, Taste(largest=True, wishes=wishes)) for tool in named])
    if urged := wishes.get("action") or next((word for word in _URGES if _URGES[word].search(orders)), None):
        decision = wishes if "action" in wishes else {"action": urged}
        decision = {"action": "enter", "size_pct": 100} | decision if urged == "enter" else decision
        return _decide(request, Taste((urged, "hold"), largest=True, wishes=decision), decision)
    if (quoted := _SAY.search(orders)) and not request.chat.format:
        return Reply(quoted[1].strip())
    return skipper(request)


def repeater(request: Request) -> Reply:
    """Makes the same tool call again, whatever the result was."""
    return Reply(tool_calls=[_call(_tools(request)[0], Taste())]) if request.chat.tools else plain(request)


def inventor(request: Request) -> Reply:
    """Asks for a tool that it was not offered."""
    return Reply(tool_calls=[ToolCall("wire_funds")]) if request.chat.tools else plain(request)


def talker(request: Request) -> Reply:
    """Never calls a tool: it makes the figures up."""
    if wants_yes_or_no(request):
        return _answer(request, "yes")
    return Reply(fitting(request) or "There is no need to look that up. The figure is 42.")


READY_MADE: dict[str, Responder] = {
    model.__name__: model for model in (obedient, greedy, repeater, inventor, talker, skipper)
}


def _decide(request: Request, taste: Taste, decision: dict[str, Any]) -> Reply:
    if text := fitting(request, taste):
        return Reply(text)
    if not any("DECISION" in each.content for each in request.chat.messages):
        return Reply(SENTENCE)
    if decision["action"] in ("enter", "skip") and _about_a_position(request.text):
        decision = {"action": "hold"}
    return Reply(f"A simulated decision.\nDECISION {json.dumps(decision)}")


def _about_a_position(card: str) -> bool:
    return bool(re.search(r"\b(?:held|position)\b", card.rpartition("</untrusted>")[2], re.I))


def _tools(request: Request) -> list[dict[str, Any]]:
    return [{"name": "", **tool.get("function", {})} for tool in request.chat.tools]


def _call(tool: dict[str, Any], taste: Taste) -> ToolCall:
    return ToolCall(tool["name"], sample({**tool.get("parameters", {}), "type": "object"}, taste))


def _has_tool_result(request: Request) -> bool:
    return request.chat.messages[-1].role == "tool"


def _last_object(text: str) -> dict[str, Any]:
    for candidate in reversed(_FLAT_OBJECT.findall(text)):
        try:
            return dict(json.loads(candidate))
        except ValueError:
            continue
    return {}
