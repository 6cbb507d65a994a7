"""The requests that the fake's tests share."""

import json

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
PLAIN_HTTP = {"trust_env": False, "verify": False}


def body(text="Hi", **more):
    return {"model": "fake-tools", "messages": [{"role": "user", "content": text}], "stream": False, **more}


def send(server, path, payload=None, **more):
    method = "GET" if payload is None else "POST"
    return httpx.request(method, server.url + path, json=payload, **PLAIN_HTTP, **more)


def chat(server, text="Hi", **more):
    return send(server, "/api/chat", body(text, **more)).json()


def said(server, text="Hi", **more):
    return chat(server, text, **more)["message"]["content"]


def pieces(server, payload, path="/api/chat"):
    """The stream as it arrived, and whether the connection was cut."""
    arrived = []
    try:
        with httpx.stream("POST", server.url + path, json=payload, **PLAIN_HTTP) as response:
            arrived.extend(response.iter_raw())
    except httpx.RemoteProtocolError:
        return arrived, True
    return arrived, False


def lines(arrived):
    return [json.loads(line) for line in b"".join(arrived).split(b"\n")[:-1]]


def text_of(objects):
    return "".join(each["message"]["content"] for each in objects if "message" in each)
