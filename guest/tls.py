"""`ssl` for sockets that lead to the gate. The browser does the real TLS, so a handshake only asks for it."""

import socket
import ssl
from typing import Any

from .patching import method_of

SECURE = b"\x16"


class _Session:
    """What libraries ask of a connection once it is up. The browser has checked the certificate and the name."""

    server_side = False
    server_hostname: str | None = None

    def getpeercert(self, binary_form: bool = False) -> Any:
        names = tuple((kind, self.server_hostname) for kind in ("DNS", "IP Address"))
        return b"" if binary_form else {"subjectAltName": names}

    def selected_alpn_protocol(self) -> str:
        return "http/1.1"

    def version(self) -> str:
        return "TLSv1.3"

    def cipher(self) -> None:
        return None

    def pending(self) -> int:
        return 0

    compression = shared_ciphers = selected_npn_protocol = get_channel_binding = cipher


class SSLSocket(_Session, socket.socket):
    @property
    def _sslobj(self) -> "SSLSocket":
        return self

    def do_handshake(self) -> None:
        pass

    def connect(self, address: Any, /) -> None:
        super().connect(address)
        self.sendall(SECURE)

    def read(self, len: int = 1024) -> bytes:
        return self.recv(len)

    def write(self, data: bytes) -> int:
        return self.send(data)

    def unwrap(self) -> socket.socket:
        return self


class MemoryBIO:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._ended = False

    @property
    def pending(self) -> int:
        return len(self._buffer)

    @property
    def eof(self) -> bool:
        return self._ended and not self._buffer

    def read(self, size: int = -1) -> bytes:
        data = bytes(self._buffer[: len(self._buffer) if size < 0 else size])
        del self._buffer[: len(data)]
        return data

    def write(self, data: bytes) -> int:
        self._buffer += data
        return len(data)

    def write_eof(self) -> None:
        self._ended = True


class SSLObject(_Session):
    def __init__(self, incoming: MemoryBIO, outgoing: MemoryBIO) -> None:
        self._incoming = incoming
        self.write = outgoing.write
        self.write(SECURE)

    def do_handshake(self) -> None:
        pass

    def read(self, len: int = 1024, buffer: Any = None) -> bytes | int:
        if not self._incoming.pending and not self._incoming.eof:
            raise ssl.SSLWantReadError(ssl.SSL_ERROR_WANT_READ, "The operation did not complete (read)")
        data = self._incoming.read(len)
        if buffer is None:
            return data
        buffer[: data.__len__()] = data
        return data.__len__()

    def unwrap(self) -> None:
        pass


def install() -> None:
    vars(ssl).update(SSLSocket=SSLSocket, SSLObject=SSLObject, MemoryBIO=MemoryBIO)
    ssl.SSLContext.hostname_checks_common_name = False

    @method_of(ssl.SSLContext)
    def load_cert_chain(self: Any, *_: Any, **__: Any) -> None:
        raise ssl.SSLError("the browser makes the connection, so a program cannot give it a certificate")

    @method_of(ssl.SSLContext)
    def wrap_socket(
        self: Any, sock: socket.socket, *_: Any, server_hostname: Any = None, **__: Any
    ) -> SSLSocket:
        timeout = sock.gettimeout()
        secure = SSLSocket(sock.family, sock.type, sock.proto, sock.detach())
        secure.settimeout(timeout)
        vars(secure).update(server_hostname=server_hostname, context=self)
        try:
            secure.sendall(SECURE)
        except BrokenPipeError:
            pass  # It is not connected yet.
        return secure

    @method_of(ssl.SSLContext)
    def wrap_bio(
        self: Any,
        incoming: Any,
        outgoing: Any,
        server_side: bool = False,
        server_hostname: Any = None,
        **_: Any,
    ) -> SSLObject:
        secure = SSLObject(incoming, outgoing)
        vars(secure).update(server_hostname=server_hostname, context=self)
        return secure
