import pytest


@pytest.mark.parametrize(
    "line",
    [
        "base64",
        "base64 -w0",
        "base64 -w5",
        "base32",
        "basenc --base64url",
        "basenc --base32hex",
        "basenc --base16",
        "basenc --base2msbf",
        "basenc --base2lsbf",
    ],
)
async def test_encoding_and_back(agrees, line):
    for data in (b"", b"a", bytes(range(199, 256)), bytes(range(128))):
        encoded = await agrees(line, data)
        assert (await agrees(f"{line} -d", encoded.stdout)).stdout == data


@pytest.mark.parametrize("text", ["YQ", "YWI", "YQ==YWI=", "YWJj YQ==", "Y", "YWJj\r\n"])
async def test_irregular_input(agrees, text):
    await agrees("base64 -d", text)
    await agrees("base64 -di", text)
