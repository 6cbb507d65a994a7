"""Approval buttons. Each works once, for one order, until its expiry, and only for the paired account."""

import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field

from dexterm.core.records import Approval
from dexterm.tape.format import encode


@dataclass
class Ticket:
    approval: Approval
    account: int
    text: str
    nonce: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    message_id: int | None = None
    used: bool = False

    def data(self, *, approved: bool) -> str:
        """What a button sends back: 57 bytes, of the 64 that Telegram allows."""
        digest = hashlib.sha256(encode((self.approval, self.account, self.nonce, approved))).hexdigest()
        return f"{'y' if approved else 'n'}:{self.nonce}:{digest[:32]}"

    @property
    def keyboard(self) -> dict[str, object]:
        buttons = [("Buy", True), ("Skip", False)]
        row = [{"text": text, "callback_data": self.data(approved=approved)} for text, approved in buttons]
        return {"inline_keyboard": [row]}


def redeem(tickets: Iterable[Ticket], data: str, account: int, now_ms: int) -> tuple[Approval, bool] | None:
    """The approval that a press answers, and whether with a yes. None if it answers nothing."""
    for ticket in tickets:
        if ticket.used or account != ticket.account or now_ms >= ticket.approval.expires_ms:
            continue
        for approved in (True, False):
            if secrets.compare_digest(data.encode(errors="replace"), ticket.data(approved=approved).encode()):
                ticket.used = True
                return ticket.approval, approved
    return None
