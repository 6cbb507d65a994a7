"""Guarantee 9: nothing here could hold a wallet's key, or sign or send a transaction."""

import re
from pathlib import Path

import pytest

import dexterm

SIGNING = re.compile(
    r"^\s*(?:import|from) +(?:solana|solders|anchorpy|nacl|cryptography|ecdsa|bip_utils|mnemonic)\b"
    r"|(?:send|sign)_?(?:raw_?)?transaction|key_?pair|private_?key|secret_?key|seed_?phrase",
    re.IGNORECASE | re.MULTILINE,
)


def test_no_source_file_has_the_means_to_trade_for_real():
    sources = list(Path(dexterm.__file__).parent.rglob("*.py"))
    assert len(sources) > 50
    assert [(path.name, found) for path in sources for found in SIGNING.findall(path.read_text())] == []


@pytest.mark.parametrize(
    "planted",
    ["from solders.x import y", "  import nacl", '{"method": "sendTransaction"}', "private_key: str"],
)
def test_the_search_would_find_them(planted):
    assert SIGNING.search(f"import json\n{planted}\n")
