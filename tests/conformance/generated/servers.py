"""The two servers that generated requests go to. Both hold three models that write one token."""

import http.client
from contextlib import ExitStack
from dataclasses import replace

from dexterm_fakes import FakeOllama, Reply
from dexterm_fakes.ollama import ready_made
from dexterm_fakes.ollama.models import default_models
from tests.conformance.compare import installed_models, outline, send
from tests.conformance.real import private_ollama
from tests.conformance.table import WHOLE, delete, message, post

PARAMETERS = {"num_predict": 1, "num_ctx": 512, "num_thread": 1, "temperature": 0}
NO_ANSWER = (None, {}, "")
PATIENCE_S = 15
_CALLS = (
    "{{ if .ToolCalls }}<tool_call>[{{ range $i, $call := .ToolCalls }}{{ if $i }},{{ end }}"
    '{"name":"{{ .Function.Name }}","arguments":{{ .Function.Arguments }}}{{ end }}]</tool_call>{{ end }}'
)
# The prompt as the fake writes it, but for the tools' definitions, which would take most of the CPU.
_TEMPLATE = (
    "{{ if or .System .Tools }}<|im_start|>system\n{{ .System }}"
    "{{ if .Tools }}\nYou have access to the following tools:\n<tools></tools>{{ end }}<|im_end|>\n{{ end }}"
    '{{ range .Messages }}{{ if eq .Role "user" "assistant" "tool" }}<|im_start|>{{ .Role }}\n{{ .Content }}'
    + _CALLS
    + "<|im_end|>\n{{ end }}{{ end }}<|im_start|>assistant\n"
)
_MODELS = [
    {"model": "fake-tools", "template": _TEMPLATE},
    {"model": "fake-plain", "template": _TEMPLATE.replace(".Tools", "false")},
    {"model": "fake-thinking", "template": _TEMPLATE, "parser": "qwen3-thinking"},
]


def answer_or_none(url, ask):
    try:
        return send(url, ask, PATIENCE_S)
    except (OSError, http.client.HTTPException):
        return NO_ANSWER


class RealServer(ExitStack):
    """Started when first asked, and again after a request that kills or hangs it, or its runner."""

    def __init__(self, programs):
        super().__init__()
        self.programs, self.url = programs, None

    def answer(self, ask):
        self.url = self.url or self._start()
        answer = answer_or_none(self.url, ask)
        if answer == NO_ANSWER or "model runner has unexpectedly stopped" in answer[2]:
            self.close()
            self.url = None
        return answer

    def _start(self):
        url = self.enter_context(private_ollama(self.programs))
        base = {"from": "smollm2:360m", "parameters": PARAMETERS} | WHOLE
        asks = [
            *(post("/api/create", base | model) for model in _MODELS),
            *map(delete, installed_models(url)),
            post("/api/chat", {"model": "fake-tools"} | message()),
        ]
        assert [send(url, ask)[0] for ask in asks] == [200] * len(asks)
        return url


class Twin(ExitStack):
    """The fake that matches `RealServer`."""

    def __init__(self):
        super().__init__()
        models = [replace(model, parameters=PARAMETERS) for model in default_models()]
        self.fake = self.enter_context(FakeOllama(models=models))

    def difference(self, ask, real_answer):
        """None, or the outlines of the real answer and the fake's.

        It is the model's choice to write a word, end at once or think a blank line. The fake may do any.
        """
        real, ours = outline(ask, real_answer), []
        for model in (ready_made.plain, lambda _: Reply(), lambda _: Reply(thinking="\n")):
            self.fake.respond_with(model)
            ours.append(outline(ask, answer_or_none(self.fake.url, ask)))
            if ours[-1] == real:
                return None
        return real, ours[0]
