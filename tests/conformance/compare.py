"""Sends the table's requests, and reduces each answer to all that is not the model's words or the clock."""

import http.client
import json
import re
from contextlib import closing
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

import vcr

from dexterm_fakes import FakeOllama, Model, Reply, ToolCall
from tests.conformance.table import CASES, WHOLE, Ask, delete, post

CASSETTE = Path(__file__).with_name("ollama-0.24.yaml")
# Only the type of these is compared, and whether they are empty.
VARYING = {
    *("content", "response", "thinking", "reasoning", "text", "delta", "encrypted_content", "token", "bytes"),
    *("logprob", "context", "embedding", "created", "created_at", "completed_at"),
    *("modified_at", "expires_at", "size", "digest", "template", "parameters", "parent_model"),
    *("total_duration", "load_duration", "prompt_eval_duration", "eval_duration", "tensors"),
    *("prompt_eval_count", "prompt_tokens", "input_tokens", "total_tokens", "sequence_number"),
}
WRITTEN = {"eval_count", "completion_tokens", "output_tokens"}
IDS = {"id", "item_id", "call_id", "request_id"}
CALL = 'CALL{"name": "get", "arguments": {"a": "b"}}'


def installed_models(url):
    return [each["name"] for each in json.loads(send(url, Ask("GET", "/api/tags"))[2])["models"]]


def furnish(url):
    """Give a real server the fake's models. A parser makes one think, and a template one call a tool."""
    thinker = {"model": "fake-thinking", "from": "fake-tools", "parser": "qwen3-thinking"}
    call = (
        'CALL{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}'
    )
    caller = "{{ range .Messages }}{{ if .ToolCalls }}" + call + "{{ end }}" * 3 + "{{ if .Tools }}{{ end }}"
    turn = "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"
    caller += f"{turn}{CALL}<|im_end|>\n" * 3 + turn
    asks = [
        post("/api/copy", {"source": "smollm2:360m", "destination": "fake-tools"}),
        post("/api/copy", {"source": "smollm2:360m-plain", "destination": "fake-plain"}),
        post("/api/create", thinker | WHOLE),
        post("/api/create", {"model": "fake-caller", "from": "fake-tools", "template": caller} | WHOLE),
        *map(delete, installed_models(url)),
    ]
    assert [answer["status"] for answer in outlines(url, asks)] == [200] * len(asks)


def twin():
    """The fake that `furnish` matches."""
    fake = FakeOllama()
    fake.add(Model("fake-caller", respond=lambda _: Reply(tool_calls=[ToolCall("get", {"a": "b"})])))
    return fake


def cassette(mode):
    def anonymous(request):
        request.uri = "http://127.0.0.1:11434" + urlsplit(request.uri).path
        return request

    def trimmed(response):
        """Drops the long list of tensors, and most of the Modelfile, which names a local folder."""
        if response["body"]["string"].startswith(b'{"modelfile"'):
            shown = json.loads(response["body"]["string"])
            shown |= {"modelfile": _parser_line(shown["modelfile"]), "tensors": shown["tensors"][:1]}
            response["body"]["string"] = json.dumps(shown).encode()
        response["headers"].pop("Date", None)
        return response

    # vcr's own matcher writes a diff for each pair of bodies that differ, which takes seconds in all.
    recorder = vcr.VCR()
    recorder.register_matcher("all", lambda a, b: (a.body, a.uri, a.method) == (b.body, b.uri, b.method))
    return recorder.use_cassette(
        CASSETTE,
        record_mode=mode,
        match_on=["all"],
        before_record_request=anonymous,
        before_record_response=trimmed if mode == "all" else None,
    )


def run_table(url):
    return {name: outlines(url, asks) for name, asks in CASES.items()}


def outlines(url, asks):
    return [outline(ask, send(url, ask)) for ask in asks]


def send(url, ask, timeout_s=300):
    """The status, headers and text of the answer."""
    body = ask.body.encode() if isinstance(ask.body, str) else ask.body
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=timeout_s)) as connection:
        connection.request(ask.method, ask.path, body, dict(ask.headers))
        response = connection.getresponse()
        headers = {}
        for name, value in response.getheaders():
            headers[name.lower()] = ", ".join(filter(None, [headers.get(name.lower()), value]))
        # Either server may count a body or chunk it, as its size decides.
        for name in ("date", "content-length", "transfer-encoding"):
            headers.pop(name, None)
        return response.status, headers, response.read().decode()


def outline(ask, answer):
    status, headers, text = answer
    body = _body(text, headers.get("content-type", ""))
    if ask.path == "/api/ps" and body:
        body = [each for each in body[0]["models"] if each["name"] == "fake-tools:latest"]
    return {"status": status, "headers": headers, "body": body, "last": text[-1:]}


def _body(text, kind):
    if text and kind.startswith("application/json"):
        return [_outline(json.loads(line)) for line in text.split("\n") if line]
    if kind not in ("application/x-ndjson", "text/event-stream"):
        return text
    frames = [_frame(frame) for frame in text.split("\n" if "json" in kind else "\n\n")]
    return [frame for frame, _ in groupby(frames)]


def _parser_line(modelfile):
    return "".join(line for line in modelfile.split("\n") if line.startswith("PARSER "))


def _frame(frame):
    head, brace, rest = frame.partition("{")
    return [head, _outline(json.loads(brace + rest))] if brace else [head]


def _outline(value, key=""):
    if isinstance(value, dict):
        return {name: _outline(each, name) for name, each in value.items()}
    if isinstance(value, list) and key in ("models", "data"):
        return sorted((_outline(each) for each in value), key=json.dumps)
    if key == "modelfile":
        return _parser_line(value)
    if (
        key in ("content", "text")
        and isinstance(value, str)
        and re.fullmatch(r"(?s)\s*\{\s*\".*\}\s*", value)
    ):
        return json.loads(value)
    if key == "rendered_template":
        return re.sub("<tools>.*</tools>", "<tools></tools>", value)
    if key == "embeddings":
        return [len(vector) for vector in value]
    if isinstance(value, list) and (key not in VARYING or key == "content"):
        return [_outline(each) for each in value]
    if key in IDS and isinstance(value, str) and not value.startswith("fake-"):
        return value.replace("-", "_").rpartition("_")[0].rstrip("0123456789")
    # A count within the table's usual budget of two tokens must be exact.
    if key in VARYING or (key in WRITTEN and value > 2):
        return f"{'some' if value or key == 'parent_model' else 'empty'} {type(value).__name__}"
    return value
