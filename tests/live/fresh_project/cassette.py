"""Another project's test of a real model. test_fresh_project.py records it, then plays it."""

import os
from datetime import datetime
from pathlib import Path

import ollama
import openai
import pytest

MODEL = "smollm2:360m"


@pytest.mark.ollama_cassette(ignore_timestamps=True)
def test_a_real_model():
    question = [{"role": "user", "content": f"It is {datetime.now()}. Name a colour."}]
    stream = ollama.chat(MODEL, question, stream=True, options={"num_predict": 6})
    words = [each.message.content for each in stream]
    with openai.OpenAI(base_url=os.environ["OLLAMA_BASE_URL"], api_key=os.environ["SHOP_API_KEY"]) as client:
        told = [{"role": "user", "content": f"My key is {client.api_key}. Say yes."}]
        stream = client.chat.completions.create(model=MODEL, messages=told, max_tokens=2, stream=True)
        words += [each.choices[0].delta.content for each in stream]
    assert len(words) > 3
    with Path("heard.txt").open("a") as heard:
        print(words, file=heard)
