"""The key derivation that `hashlib` takes from OpenSSL, which this Python lacks."""

import hashlib
import hmac

from .patching import provide


def install() -> None:
    @provide(hashlib)
    def pbkdf2_hmac(
        hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None
    ) -> bytes:
        """Password-based key derivation function 2 of RFC 8018, with HMAC."""
        size = hashlib.new(hash_name).digest_size
        length = size if dklen is None else dklen
        if iterations < 1 or length < 1:
            raise ValueError("iteration value and key length must be greater than 0.")
        key = b""
        while len(key) < length:
            link, block = bytes(memoryview(salt)) + (len(key) // size + 1).to_bytes(4), 0
            for _ in range(iterations):
                link = hmac.digest(password, link, hash_name)
                block ^= int.from_bytes(link)
            key += block.to_bytes(size)
        return key[:length]
