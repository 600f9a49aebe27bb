"""Names and arguments are `str`; bytes that are not UTF-8 ride along as lone surrogates."""


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes | bytearray) -> str:
    return data.decode("utf-8", "surrogateescape")
