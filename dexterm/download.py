"""Reading a server's answer, up to a limit."""

from collections.abc import AsyncIterator

from httpx import Response


async def chunks_within(response: Response, max_bytes: int, too_large: Exception) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        if (size := size + len(chunk)) > max_bytes:
            raise too_large
        yield chunk


async def body_within(response: Response, max_bytes: int, too_large: Exception) -> bytes:
    return b"".join([chunk async for chunk in chunks_within(response, max_bytes, too_large)])
