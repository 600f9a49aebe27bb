"""Checks a pack that has arrived, and makes its index."""

import io
import struct
from collections import defaultdict
from hashlib import sha1

from dulwich.pack import apply_delta, unpack_object_at, write_pack_index_v2

from kernel.task import Task
from userland.git.errors import GitError
from userland.git.objects import KINDS, hash_object
from userland.git.packs import DAMAGE


async def index_pack(task: Task, pack: bytes) -> bytes:
    """Every id is computed here, so the sender cannot pass one object off as another."""
    if not pack.startswith(b"PACK") or sha1(memoryview(pack)[:-20]).digest() != pack[-20:]:
        raise GitError("the pack that arrived is incomplete or corrupt")
    try:
        entries = await _entries(task, pack)
    except DAMAGE:
        raise GitError("the pack that arrived is corrupt") from None
    index = io.BytesIO()
    write_pack_index_v2(index, sorted(entries), pack[-20:])
    return index.getvalue()


async def _entries(task: Task, pack: bytes) -> list[tuple[bytes, int, int]]:
    checksums: dict[int, int] = {}
    deltas: defaultdict[int | bytes, list[int]] = defaultdict(list)
    waiting: list[tuple[int, str, bytes | None]] = []
    offset = 12
    for _ in range(struct.unpack(">I", pack[8:12])[0]):
        if task.due():
            await task.pause()
        entry, end = unpack_object_at(pack, offset, sha1, compute_crc32=True)
        checksums[offset], base = entry.crc32 or 0, entry.delta_base
        if base is None:
            waiting.append((offset, KINDS[entry.pack_type_num - 1], None))
        else:
            deltas[offset - base if isinstance(base, int) else base].append(offset)
        offset = end
    # Depth first, so that only the bases of one chain are in memory.
    entries = []
    while waiting:
        if task.due():
            await task.pause()
        offset, kind, original = waiting.pop()
        chunks = unpack_object_at(pack, offset, sha1)[0].decomp_chunks
        data = b"".join(chunks if original is None else apply_delta(original, chunks))
        id = bytes.fromhex(hash_object(kind, data))
        entries.append((id, offset, checksums[offset]))
        waiting += [(delta, kind, data) for delta in deltas.pop(offset, []) + deltas.pop(id, [])]
    if deltas:
        raise GitError("the pack that arrived has deltas without a base")
    return entries
