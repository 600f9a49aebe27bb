"""What `js` leaves to the kernel: finding modules, which would take dozens of calls, and hashing."""

from kernel.runtimes.sandbox.process import Process
from kernel.runtimes.sandbox.table import call, flag, one_of, text


@call(text, text, flag)
async def resolve_module(
    process: Process, specifier: str, directory: str, importing: bool
) -> dict[str, str | None]:
    """Gives a module's `path` and `format`, or the `code` and `message` of the error to throw."""
    from kernel.runtimes.modules import Resolver, Unresolved

    resolver = Resolver(process.task.fs, importing)
    try:
        path = await resolver.resolve(specifier, directory)
        return {"path": path, "format": await resolver.format(path)}
    except Unresolved as failure:
        return {"code": failure.code, "message": str(failure)}


@call(one_of("md5", "sha1", "sha224", "sha256", "sha384", "sha512"), data=True)
async def digest(process: Process, data: bytes, algorithm: str) -> bytes:
    import hashlib

    return hashlib.new(algorithm, data).digest()
