"""Why a scripted reply did not reach the client."""

from collections.abc import Sequence

from dexterm_fakes.ollama.replies import Embedding, Reply, Request

_SHOWN_REFUSALS = 3
_OUT_OF_TOKENS = "num_predict or the window ran out before the model wrote it"


def why_swallowed(reply: Reply, request: Request) -> str | None:
    """None if the reply arrived, or if a fault or the client broke it off."""
    answer = request.answer
    if reply.may_be_lost or not answer.done_reason:
        return None
    if [call.name for call in answer.tool_calls] != [call.name for call in reply.tool_calls]:
        return _why_no_call(reply, request)
    if reply.text and not answer.text:
        if answer.done_reason == "stop" and request.chat.think is False and request.chat.format:
            return "gpt-oss writes nothing under a format with think off, or it begins with a stop word"
        return _OUT_OF_TOKENS if answer.done_reason == "length" else "it begins with one of the stop words"
    if reply.thinking and not answer.thinking and request.chat.think is not False:
        return f"{request.chat.model} cannot think. Ask fake-thinking, or add a Model that can"
    return None


def _why_no_call(reply: Reply, request: Request) -> str:
    offered = [tool.get("function", {}).get("name", "") for tool in request.chat.tools]
    if request.chat.format not in (None, ""):
        return "the request has a format, under which Ollama makes no tool call"
    if not offered:
        return "the request offered no tools, so the call went out as text"
    if unknown := [call.name for call in reply.tool_calls if call.name not in offered]:
        return f"the request offered {', '.join(offered)}, and no tool named {unknown[0]}"
    if "<function=" in request.answer.text:
        return "the model's family writes its calls as text"
    return _OUT_OF_TOKENS


def why_unplayed(reply: Reply | Embedding, requests: Sequence[Request], asks: int) -> str:
    """`asks` is how many chats, or for an embedding how many texts, came as far as the script."""
    if not requests:
        return "no request reached the fake. Check that the client was made with its URL"
    if asks and reply.when is not None:
        return "it was left over, or its `when` matched nothing that was asked"
    if asks:
        return f"the script is longer than the {asks} asked for"
    if isinstance(reply, Embedding):
        return "no text was embedded"
    return "no request got as far as the model"


def refusals(requests: Sequence[Request]) -> list[str]:
    """A request that the fake refused is the usual cause of a reply left over."""
    refused = (each for each in requests if each.status >= 400 and not each.fault)
    lines = (f"refused {each.method} {each.path} with {each.status}: {each.error}" for each in refused)
    return list(dict.fromkeys(lines))[:_SHOWN_REFUSALS]
