"""One test's recording: made from a real server when needed, and played from then on."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from aiohttp import web

from dexterm_fakes.ollama.clients import ollama_url
from dexterm_fakes.ollama.masking import Secret, Secrets
from dexterm_fakes.ollama.matching import Matching
from dexterm_fakes.ollama.player import Player
from dexterm_fakes.ollama.proxy import Proxy
from dexterm_fakes.ollama.recording import Exchange, check_replaceable, read_exchanges, write_exchanges
from dexterm_fakes.ollama.replies import Request

Mode = Literal["once", "none", "rewrite"]


class Cassette:
    """`once` records if there is no file and plays it otherwise, `none` only plays, `rewrite` only records.

    A recording is held in memory until `save`, so a run that goes wrong leaves the old file as it was.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        mode: Mode = "once",
        upstream: str | None = None,
        ignore: Iterable[str | re.Pattern[str]] = (),
        ignore_fields: Iterable[str] = (),
        ignore_timestamps: bool = False,
        allow_unplayed: bool = False,
        secrets: Iterable[Secret] = (),
        timing: bool = False,
    ) -> None:
        if mode not in get_args(Mode):
            raise ValueError(f"a cassette's mode is once, none or rewrite, not {mode!r}")
        self.path, self._allow_unplayed = Path(path), allow_unplayed
        self._recorded: list[Exchange] = []
        self._winding_down = False
        matching = Matching(ignore, ignore_fields, ignore_timestamps)
        hidden = Secrets(secrets, os.environ)
        self._source: Proxy | Player
        if mode == "rewrite" or (mode == "once" and not self.path.exists()):
            check_replaceable(self.path)
            self._source = Proxy(
                upstream or ollama_url(os.environ.get("OLLAMA_HOST")), hidden, self._recorded.append
            )
        else:
            exchanges = read_exchanges(self.path) if self.path.exists() else []
            self._source = Player(exchanges, matching, hidden, timing)

    @property
    def is_recording(self) -> bool:
        return isinstance(self._source, Proxy)

    @property
    def advice(self) -> str:
        """What to do about a failure."""
        if self.is_recording:
            return f"{self.path} is not saved. Start a real Ollama at OLLAMA_HOST or --ollama-upstream."
        if not self.path.exists():
            return f"There is no cassette at {self.path}. Record it:  pytest --ollama-record=once"
        return (
            f"If the change is intended, record {self.path} again:  pytest --ollama-record=rewrite\n"
            "If part of a request varies, see ignore, ignore_fields and ignore_timestamps."
        )

    async def serve(self, http: web.Request, request: Request) -> web.StreamResponse:
        if isinstance(self._source, Player):
            return await self._source.serve(http, request)
        return await self._source.forward(http, optional=self._winding_down)

    def wind_down(self) -> None:
        """What is recorded from now on comes after the test has been judged, so it need not be played."""
        self._winding_down = True

    def unplayed(self) -> list[str]:
        if isinstance(self._source, Proxy) or self._allow_unplayed:
            return []
        return self._source.unplayed()

    def save(self) -> None:
        if self.is_recording and (self._recorded or self.path.exists()):
            write_exchanges(self.path, self._recorded)
