"""The requests that the fake's tests share."""

import json
import ssl
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import httpx

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_price",
            "parameters": {
                "type": "object",
                "properties": {"mint": {"type": "string"}},
                "required": ["mint"],
            },
        },
    }
]
# Loading certificates would cost more than all the rest of a test.
PLAIN_HTTP = {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def body(text="Hi", **more):
    return {"model": "fake-tools", "messages": [{"role": "user", "content": text}], "stream": False, **more}


def send(server, path, payload=None, **more):
    method = "GET" if payload is None else "POST"
    return httpx.request(method, server.url + path, json=payload, **PLAIN_HTTP, **more)


def chat(server, text="Hi", **more):
    return send(server, "/api/chat", body(text, **more)).json()


def said(server, text="Hi", **more):
    return chat(server, text, **more)["message"]["content"]


def pieces(server, payload, path="/api/chat", **more):
    """The stream as it arrived, and whether the connection was cut."""
    arrived = []
    try:
        with httpx.stream("POST", server.url + path, json=payload, **PLAIN_HTTP, **more) as response:
            arrived.extend(response.iter_raw())
    except httpx.RemoteProtocolError:
        return arrived, True
    return arrived, False


@contextmanager
def left_waiting(fake, reached):
    """Send a chat, go on once `reached(request)` is true of it, and hang up at the end."""
    number = len(fake.requests)
    with closing(HTTPConnection(fake.url.removeprefix("http://"))) as connection:
        connection.request("POST", "/api/chat", json.dumps(body(stream=True)))
        deadline = time.monotonic() + 10
        while not any(map(reached, fake.requests[number:])):
            assert time.monotonic() < deadline
            time.sleep(0.001)
        yield connection.sock


def lines(arrived):
    return [json.loads(line) for line in b"".join(arrived).split(b"\n")[:-1]]


def text_of(objects):
    return "".join(each["message"]["content"] for each in objects if "message" in each)
