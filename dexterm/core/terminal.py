"""Text made safe to print."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Without the control characters and direction marks on which a terminal would act."""
    return _CONTROLS.sub("", text)
