"""A server with OpenAI's chat API that describes its model as llama.cpp, vLLM or LM Studio does."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

WINDOW = 8_192


def _routes(kind, template):
    listed = {"id": "small"}
    if kind == "vllm":
        return {"/v1/models": {"data": [listed | {"max_model_len": WINDOW, "root": "org/small"}]}}
    routes = {"/v1/models": {"data": [listed]}}
    if kind == "llama.cpp":
        settings = {"default_generation_settings": {"n_ctx": WINDOW}}
        routes["/props"] = settings | {"chat_template": template, "model_path": "/models/small.gguf"}
    if kind == "lm studio":
        routes["/api/v0/models"] = {"data": [listed | {"loaded_context_length": WINDOW, "arch": "llama"}]}
    return routes


def chunk(content=None, reason=None, odds=(), **delta):
    logprobs = {"content": [_odds(*each) for each in odds]}
    return {
        "choices": [{"delta": {"content": content, **delta}, "finish_reason": reason, "logprobs": logprobs}]
    }


def _odds(token, logprob, rivals=None):
    top = [{"token": text, "logprob": each} for text, each in (rivals or {}).items()]
    return {"token": token, "logprob": logprob, "top_logprobs": top}


def saying(*pieces):
    return [*map(chunk, pieces), chunk(reason="stop")]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.lets_in():
            return
        if self.path in self.server.routes:
            self.answer(200, json.dumps(self.server.routes[self.path]))
        else:
            status = 200 if self.server.kind == "lm studio" else 404
            self.answer(status, json.dumps({"error": f"Unexpected endpoint or method. (GET {self.path})"}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.lets_in():
            return
        self.server.bodies.append(body)
        read = sum(len(message["content"].split()) for message in body["messages"])
        if self.server.kind == "vllm" and read + body.get("max_tokens", 0) > WINDOW:
            self.answer(
                400, json.dumps({"message": f"This model's maximum context length is {WINDOW} tokens."})
            )
            return
        events = "".join(f"data: {json.dumps(each)}\r\n\r\n" for each in self.server.respond(body))
        self.answer(200, f": ping\n\n{events}data: [DONE]\n\n")

    def lets_in(self):
        self.server.keys.append(sent := self.headers["Authorization"])
        if self.server.key and sent != f"Bearer {self.server.key}":
            self.answer(401, json.dumps({"error": {"message": f"{sent} is not the key"}}))
            return False
        return True

    def answer(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def compatible_server(kind, template=""):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.kind, server.routes, server.key = kind, _routes(kind, template), None
        server.bodies, server.keys, server.respond = [], [], lambda _: saying("Hello.")
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
