"""A strategy with some of its values replaced, as `--set KEY=VALUE` asks. The keys are the model's own."""

import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dexterm.core.firewall import Untrusted
from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError, UsageError
from dexterm.home.documents import check
from dexterm.home.strategies.wallets import wallet_list

MAX_VALUE_CHARS = 100_000
_WORDS = {"none": None, "true": True, "false": False}


def assignments(flags: Iterable[str]) -> dict[str, str]:
    """The text that each `--set` gives its key."""
    found: dict[str, str] = {}
    for flag in flags:
        key, equals, text = flag.partition("=")
        key, shown = key.strip().lower(), Untrusted(flag).shown()
        if not (key and equals):
            raise UsageError(f'--set "{shown}" is not KEY=VALUE.', "Write it as:  --set exits.stop_pct=20")
        if key in found:
            raise UsageError(f'--set "{shown}" sets a key for the second time.', "Give each key once.")
        if len(text) > MAX_VALUE_CHARS:
            raise UsageError(
                f'--set "{shown}" is over {MAX_VALUE_CHARS:,} characters.', "Put it in the file."
            )
        found[key] = text
    return found


def read_value(text: str) -> Any:
    """As TOML would, except that a word needs no quotes and `none` removes a limit."""
    text = text.strip()
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    with suppress(ValueError, RecursionError):
        if "\n" not in text:
            return tomllib.loads(f"value = {text}")["value"]
    return text


def _keys(values: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(values, dict | list):
        for name, value in values.items() if isinstance(values, dict) else enumerate(values):
            yield f"{prefix}{name}"
            yield from _keys(value, f"{prefix}{name}.")


def _no_such_key(strategy: Strategy, key: str) -> UsageError:
    keys = list(_keys(strategy.model_dump(mode="json")))
    near = [each for each in keys if each.endswith(f".{key}")] or get_close_matches(key[:100], keys, 1, 0.8)
    guess = f"Did you mean {' or '.join(near)}? " if near else ""
    cause = f'The strategy has no setting "{Untrusted(key).shown()}".'
    return UsageError(cause, f"{guess}See them all:  dexterm strategy show STRATEGY")


def value_of(strategy: Strategy, key: str) -> Any:
    """What a dotted key holds, such as `exits.take_profit.0.gain_pct`. In a table that is off, it is None."""
    found: Any = strategy.model_dump()
    for part in key.split("."):
        if isinstance(found, dict) and part in found:
            found = found[part]
        elif isinstance(found, tuple) and part in map(str, range(len(found))):
            found = found[int(part)]
        elif found is not None:
            raise _no_such_key(strategy, key)
    return found


def _put(place: Any, whole: Any, parts: list[str], value: Any) -> Any:
    """`place` with the value in it. It holds only what the file set, and `whole` has the defaults too."""
    if not parts:
        return value
    name, rest = parts[0], parts[1:]
    if isinstance(whole, tuple):
        items, index = list(place or whole), int(name)
        items[index] = _put(items[index], whole[index], rest, value)
        return items
    table = dict(place or {})
    table[name] = _put(table.get(name), (whole or {}).get(name), rest, value)
    return table


def outer_keys(keys: Collection[str]) -> list[str]:
    """Those that hold another of the keys, as `adds` holds `adds.0.gain_pct`. They are set first."""
    return [key for key in keys if any(other.startswith(f"{key}.") for other in keys)]


def overridden(strategy: Strategy, values: Mapping[str, Any]) -> Strategy:
    """The values are checked together, as a file's are."""
    if not values:
        return strategy
    if outer := outer_keys(values):
        strategy = overridden(strategy, {key: values[key] for key in outer})
        values = {key: value for key, value in values.items() if key not in outer}
    written, whole = strategy.model_dump(exclude_unset=True), strategy.model_dump()
    for key, value in values.items():
        value_of(strategy, key)
        if key.count(".") == 1 and key.startswith("wallets."):
            value = wallet_list(value, Path())
        written = _put(written, whole, key.split("."), value)
    if "size_pct" in values and "size_sol" not in values:
        written.pop("size_sol", None)  # or it would take the place of the size that was asked for
    asked = ", ".join(Untrusted(f"{key}={value}").shown(80) for key, value in values.items())
    try:
        return check(Strategy, written, f"The strategy with {asked}")
    except DextermError as error:
        raise UsageError(error.cause, error.fix) from None


def with_flags(strategy: Strategy, flags: Iterable[str]) -> Strategy:
    """The strategy as `--set` leaves it."""
    values, texts = {}, assignments(flags)
    strategy = overridden(strategy, {key: read_value(texts.pop(key)) for key in outer_keys(texts)})
    for key, text in texts.items():
        value = read_value(text)
        is_text = isinstance(value_of(strategy, key), str) and not isinstance(value, str)
        # A name may look like a number, while a word such as "off" may give way to one.
        values[key] = text if is_text and not _takes(strategy, key, value) else value
    return overridden(strategy, values)


def _takes(strategy: Strategy, key: str, value: Any) -> bool:
    with suppress(UsageError):
        overridden(strategy, {key: value})
        return True
    return False
