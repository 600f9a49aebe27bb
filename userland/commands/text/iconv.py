"""iconv: convert text from one encoding to another, with Python's codecs."""

import codecs
import re
import unicodedata

from kernel.files import File
from kernel.task import Task
from userland.command import Command
from userland.commands.text.destination import Destination
from userland.options import Arguments, CommandError, Option
from userland.streams import Inputs, Reader

_ALIASES = {
    "": "utf-8", "ucs2": "utf-16-le", "ucs2le": "utf-16-le", "ucs2be": "utf-16-be", "unicode": "utf-16",
    "ucs4": "utf-32-be", "ucs4le": "utf-32-le", "ucs4be": "utf-32-be", "windows31j": "cp932",
}  # fmt: skip
_NOT_CHARACTER_SETS = re.compile(r".*_codec|.*escape|idna|punycode|rot_13|charmap|undefined|mbcs|oem|aliases")
_LOOKALIKES = {
    "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "đ": "d", "Đ": "D", "ð": "d",
    "Ð": "D", "þ": "th", "Þ": "TH", "ł": "l", "Ł": "L", "ı": "i", "ħ": "h", "Ħ": "H", "µ": "u", "€": "EUR",
    "£": "GBP", "¥": "JPY", "¢": "c", "©": "(C)", "®": "(R)", "™": "(TM)", "«": "<<", "»": ">>", "‹": "<",
    "›": ">", "‘": "'", "’": "'", "‚": ",", "“": '"', "”": '"', "„": ",,", "‐": "-", "‑": "-", "–": "-",
    "—": "--", "−": "-", "•": "o", "·": ".", "×": "x", "÷": "/", "±": "+/-", "→": "->", "←": "<-", "≤": "<=",
    "≥": ">=", "≠": "!=", "¼": " 1/4 ", "½": " 1/2 ", "¾": " 3/4 ", "¡": "!", "\xad": "-", "\u200b": "",
    "\ufeff": "",
}  # fmt: skip


def _codec(name: str) -> codecs.CodecInfo:
    try:
        codec = codecs.lookup(_ALIASES.get(name.lower().replace("-", ""), name))
        "".encode(codec.name)  # Refuses the codecs that are not for text.
        if not _NOT_CHARACTER_SETS.fullmatch(codec.name):
            return codec
    except (LookupError, ValueError):
        pass
    raise CommandError(f"conversion with `{name}' is not supported")


def _transliterate(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    plain = "".join(
        part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part)
    )
    return plain if plain.isascii() else "?"


class _Converter:
    def __init__(self, args: Arguments) -> None:
        target, _, modes = args.get("to-code", "").upper().partition("/")
        self._source, self._target = _codec(args.get("from-code", "").partition("/")[0]), _codec(target)
        self._encoder = self._target.incrementalencoder()
        self._transliterates = "TRANSLIT" in modes
        self._skips = "IGNORE" in modes or "c" in args

    async def convert(self, task: Task, reader: Reader, output: File) -> None:
        decoder = self._source.incrementaldecoder("ignore" if self._skips else "strict")
        position = 0
        async for block in reader:
            fault, state = None, decoder.getstate()
            try:
                text = decoder.decode(block)
            except UnicodeError as failure:
                fault = max(getattr(failure, "start", 0) - len(state[0]), 0)
                decoder.setstate(state)
                text = decoder.decode(block[:fault])
            text, complete = self._encodable(text)
            await task.write(self._encoder.encode(text) if text else b"", output)
            if fault is not None or not complete:
                at = position + (fault or 0 if complete else len(self._source.encode(text)[0]))
                raise CommandError(f"illegal input sequence at position {at}")
            position += len(block)
        if decoder.getstate()[0] and self._source.name != "utf-7":
            raise CommandError("incomplete character or shift sequence at end of buffer")
        if position:
            await task.write(self._encoder.encode(decoder.decode(b"", True), True), output)

    def _fits(self, text: str) -> bool:
        try:
            self._target.encode(text)
        except UnicodeError:
            return False
        return True

    def _encodable(self, text: str) -> tuple[str, bool]:
        """The text as the target can hold it, and whether that is all of it."""
        if self._fits(text):
            return text, True
        misfits = [character for character in set(text) if not self._fits(character)]
        if self._transliterates or self._skips:
            table = {ord(misfit): _transliterate(misfit) * self._transliterates for misfit in misfits}
            return text.translate(table), True
        return text[: min(map(text.index, misfits))], False


def _names() -> str:
    import encodings
    import pkgutil

    modules = (module.name for module in pkgutil.iter_modules(encodings.__path__))
    return "".join(
        f"{name.upper().replace('_', '-')}//\n" for name in modules if not _NOT_CHARACTER_SETS.fullmatch(name)
    )


@Command(
    "iconv",
    "Convert text from one encoding to another.",
    options=[
        Option("-f, --from-code=NAME", "the encoding of the input (UTF-8)"),
        Option("-t, --to-code=NAME", "the encoding of the output; may end in //TRANSLIT or //IGNORE"),
        Option("-c", "leave out what cannot be converted"),
        Option("-l, --list", "list the encodings"),
        Option("-o, --output=FILE", "write to FILE, which may be the input"),
        Option("-s, --silent", "suppress warnings (there are none)"),
    ],
    differences=[
        "The encodings are Python's, and `//TRANSLIT` covers only Latin letters and common symbols.",
        "`//IGNORE` is the same as `-c`, and leaving something out is not a failure.",
    ],
)
async def iconv(task: Task, args: Arguments) -> int:
    if "list" in args:
        await task.write(_names().encode())
        return 0
    converter = _Converter(args)
    with Inputs(task, "iconv", args.operands, "cannot open input file `{name}': {why}") as inputs:
        async with Destination(task, args.get("output", "-"), args.operands or ["-"]) as output:
            async for reader in inputs:
                await converter.convert(task, reader, output)
    return inputs.status
