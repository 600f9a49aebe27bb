"""A file being edited: its exact bytes as text, and a copy of unsaved work that survives the editor."""

import hashlib
from dataclasses import dataclass

from kernel.task import Task
from kernel.text import decode, encode
from userland.options import CommandError

MAX_SIZE = 4 << 20
_DIRECTORY = ".local/state/nano"


@dataclass(slots=True)
class Draft:
    task: Task
    name: str
    on_disk: bytes | None = None
    """What the file held when it was last read or written; `None` if there was no file."""
    saved_text: str = ""
    crlf: bool = False
    """Every line ends in CRLF, which is edited as LF. In a mixed file each CR stays in the text."""
    _kept_at: str = ""
    _kept_text: str | None = None

    async def load(self) -> None:
        stat = await self.task.fs.try_stat(self.name) if self.name else None
        if stat and not stat.is_file:
            raise CommandError(f"{self.name}: {'Is a directory' if stat.is_dir else 'Not a regular file'}")
        if stat and stat.size > MAX_SIZE:
            raise CommandError(f"{self.name}: larger than {MAX_SIZE >> 20} MiB; use less or sed")
        self.on_disk = await self.read(self.name) if self.name else None
        data = self.on_disk or b""
        self.crlf = 0 < data.count(b"\r\n") == data.count(b"\n")
        self.saved_text = decode(data.replace(b"\r\n", b"\n") if self.crlf else data)

    async def read(self, name: str) -> bytes | None:
        try:
            return await self.task.fs.read_file(name)
        except FileNotFoundError:
            return None

    async def save(self, name: str, text: str) -> None:
        data = encode(text.replace("\n", "\r\n") if self.crlf else text)
        await self.task.fs.write_file(name, data)
        self.name, self.on_disk = name, data
        await self.task.kernel.sync()
        self.saved_text = text
        await self.forget()

    async def keep(self, text: str) -> None:
        """Put unsaved text where `recover` will find it."""
        if text == self.saved_text:
            await self.forget()
        elif text != self._kept_text:
            self._kept_at = await self._place()
            await self.task.fs.makedirs(self._kept_at.rpartition("/")[0])
            await self.task.fs.write_file(self._kept_at, encode(text), 0o600)
            await self.task.kernel.sync()
            self._kept_text = text

    async def recover(self) -> str | None:
        """Text that an earlier editor of this file never saved. `forget` will now remove it."""
        place = await self._place()
        if not await self.task.fs.try_stat(place):
            return None
        self._kept_at, self._kept_text = place, decode(await self.task.fs.read_file(place))
        return self._kept_text

    async def forget(self) -> None:
        place, self._kept_at, self._kept_text = self._kept_at, "", None
        if place and await self.task.fs.try_stat(place):
            await self.task.fs.unlink(place)

    async def _place(self) -> str:
        try:
            whole = await self.task.fs.resolve_parent(self.name) if self.name else ""
        except OSError:
            whole = self.name
        name = (
            f"{whole.rpartition('/')[2][:40] or 'unnamed'}.{hashlib.sha256(encode(whole)).hexdigest()[:12]}"
        )
        return f"{self.task.env.get('HOME', '/home/user')}/{_DIRECTORY}/{name}"
