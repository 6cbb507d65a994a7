"""JSON in which no key comes twice. Other readers let the later one win, and so hide the other."""

import json
from collections import Counter
from typing import Any


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f'"{twice[0]}" is given twice')
    return dict(pairs)


def read_json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_once_each)
