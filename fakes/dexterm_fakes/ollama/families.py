"""How well-known families of models differ from a plain one. docs/fakes.md gives each habit's source."""

from dataclasses import dataclass, replace

from dexterm_fakes.ollama import gojson
from dexterm_fakes.ollama.replies import Chat, Reply, ToolCall

_THOUGHT = "Let me think about what is being asked."


@dataclass(frozen=True)
class Family:
    architecture: str = "llama"
    opening: str = ""  # what its template writes at the start of every reply
    always_thinks: bool = False
    parts_thoughts_unasked: bool = False  # otherwise `think: false` leaves them in the content
    writes_calls_as_text: bool = False

    def thinks_apart(self, chat: Chat) -> bool:
        """Whether thoughts come in their own field, where the model can think at all."""
        return chat.think is not False or self.parts_thoughts_unasked

    def as_written(self, reply: Reply, chat: Chat) -> Reply:
        """A scripted reply, as a model of this family would give it."""
        if self.writes_calls_as_text and reply.tool_calls:
            return replace(reply, text=reply.text + "".join(map(_as_xml, reply.tool_calls)), tool_calls=())
        if not self.always_thinks:
            return reply
        thought = reply.thinking or _THOUGHT
        if chat.think is False and chat.format:
            # The grammar holds from the first token, so a parser that waits for a channel never sees one.
            return replace(reply, text="" if self.parts_thoughts_unasked else reply.text, thinking="")
        if self.thinks_apart(chat):
            return replace(reply, thinking=thought)
        return replace(reply, text=f"{thought}\n</think>\n\n{reply.text}", thinking="")


FAMILIES = {
    "plain": Family(),
    "gpt-oss": Family("gptoss", always_thinks=True, parts_thoughts_unasked=True),
    "qwen3-thinking": Family("qwen3", opening="<think>\n", always_thinks=True),
    "qwen3-coder": Family("qwen3moe", writes_calls_as_text=True),
}


def _as_xml(call: ToolCall) -> str:
    """Qwen3-Coder's own form, without the opening tag by which a parser would know it."""
    lines = [f"<function={call.name}>"]
    for name, value in call.arguments.items():
        lines += [f"<parameter={name}>", value if isinstance(value, str) else gojson.dumps(value)]
        lines.append("</parameter>")
    return "\n".join([*lines, "</function>", "</tool_call>"])
