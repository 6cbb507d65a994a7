"""Names and symbols as copycats vary them, reduced to one spelling."""

import re
import unicodedata
from hashlib import blake2b

from dexterm.core.firewall import Untrusted

# Spelled out, as in the firewall, so that every Python release folds alike.
_ORNAMENTS = re.compile(
    "["
    "\x00-/:-@[-`{-\xbf"  # spaces and punctuation
    "\u0300-\u036f"  # accents
    "\u2000-\u2bff\u3000-\u3003\U0001f000-\U0001faff"  # dashes, quotes, signs and emoji
    "]"
)
# Cyrillic letters that pass for Latin ones, in one case or the other.
_LOOKALIKES = str.maketrans(
    "\u0430\u0432\u0435\u043a\u043c\u043d\u043e\u0440\u0441\u0442\u0443\u0445\u0456", "abekmhopctyxi"
)


def folded(text: Untrusted) -> str:
    """A digest, so that no stranger's text is kept. It is empty only if nothing is written."""
    if not (text and (shown := text.shown(64))):
        return ""
    plain = shown.casefold()
    if not plain.isascii():  # most names are, and these steps take the most time
        plain = unicodedata.normalize("NFKD", plain).translate(_LOOKALIKES)
    return blake2b((_ORNAMENTS.sub("", plain) or plain).encode(), digest_size=8).hexdigest()
