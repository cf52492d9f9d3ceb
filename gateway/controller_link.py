"""Passes a request on to the controller."""

import asyncio
import time
from collections.abc import Mapping

import httpx2

from tunegate.core import TunegateError
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.snapshot import CONTROLLER_ADDRESS, Address

_PATIENCE_SECONDS = 30  # for a controller that is starting


class ControllerLink:
    def __init__(self, store: ArtifactStore) -> None:
        self._store = store
        # A plan may have to score a model first, so there is no limit on waiting for the answer.
        self._client = httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=5),
            limits=httpx2.Limits(max_keepalive_connections=0),
            trust_env=False,
        )

    async def ask(
        self, method: str, path: str, secret: str | None, query: Mapping[str, str], body: bytes
    ) -> httpx2.Response:
        headers = {"authorization": f"Bearer {secret}", "content-type": "application/json"}
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                if address := await asyncio.to_thread(self._store.read, CONTROLLER_ADDRESS, Address):
                    url = httpx2.URL(address.url).copy_with(path=path)
                    return await self._client.request(method, url, params=query, content=body, headers=headers)
            except httpx2.InvalidURL as error:
                raise TunegateError(f"Invalid request: {error}", 414) from None
            except httpx2.ConnectError:
                pass  # nothing was sent, so it is safe to try again
            except httpx2.TransportError:
                break
            await asyncio.sleep(0.2)
        raise TunegateError("The controller is not answering. Translation goes on; try again shortly.", 503)
