"""What the page lends the kernel outside any frame: handles of folders on the disk, and logins to servers.

Both sides keep them in IndexedDB, the only storage that holds a handle, so they outlast a reload.
"""

from typing import Any

DATABASE, STORE = "pinion-loans", "loans"


class Loans:
    """A key is the source of a `mount` command. `js` is the global object of the page or of the worker."""

    def __init__(self, js: Any) -> None:
        self._js = js

    async def get(self, key: str) -> Any:
        return await self._transact("readonly", "get", key)

    async def put(self, key: str, value: object) -> None:
        await self._transact("readwrite", "put", value, key)

    async def remove(self, key: str) -> None:
        await self._transact("readwrite", "delete", key)

    async def _transact(self, mode: str, method: str, *arguments: object) -> Any:
        opening = self._js.indexedDB.open(DATABASE, 1)
        opening.onupgradeneeded = lambda _: opening.result.createObjectStore(STORE)
        await self._outcome(opening, "onsuccess", "onerror")
        try:
            transaction = opening.result.transaction(STORE, mode)
            request = getattr(transaction.objectStore(STORE), method)(*arguments)
            await self._outcome(transaction, "oncomplete", "onabort")
            return request.result
        finally:
            opening.result.close()

    async def _outcome(self, target: Any, success: str, failure: str) -> None:
        ended = self._js.Promise.withResolvers()
        setattr(target, success, ended.resolve)
        setattr(target, failure, ended.resolve)
        await ended.promise
        if target.error:
            raise target.error
