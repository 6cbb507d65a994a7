"""A recording proxy on a port of its own."""

import os
from collections.abc import Iterable
from pathlib import Path

from aiohttp import web

from dexterm_fakes.ollama.fake import catch_all
from dexterm_fakes.ollama.masking import Secret, Secrets
from dexterm_fakes.ollama.proxy import Proxy
from dexterm_fakes.ollama.recording import Exchange, check_replaceable, encoded, write_exchanges
from dexterm_fakes.ollama.script import NoUpstream
from dexterm_fakes.serving import BackgroundServer


class Recorder(BackgroundServer):
    """`with Recorder(upstream, path) as proxy:` forwards `proxy.url` and saves each exchange as it ends.

    The first one replaces an earlier recording at `path`, unless `append` is set.
    """

    def __init__(
        self,
        upstream: str,
        path: str | Path,
        port: int = 0,
        *,
        append: bool = False,
        secrets: Iterable[Secret] = (),
    ) -> None:
        self._proxy = Proxy(upstream, Secrets(secrets, os.environ), self._save)
        self._path, self._append = Path(path), append
        check_replaceable(self._path)
        os.close(os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600))
        super().__init__(catch_all(self._forward), port)

    async def _forward(self, http: web.Request) -> web.StreamResponse:
        try:
            return await self._proxy.forward(http)
        except NoUpstream as error:
            return web.json_response({"error": f"recorder: {error}"}, status=502)

    def _save(self, exchange: Exchange) -> None:
        if self._append:
            with self._path.open("ab") as file:
                file.write(encoded(self._path, [exchange]))
        else:
            write_exchanges(self._path, [exchange])
            self._append = True
