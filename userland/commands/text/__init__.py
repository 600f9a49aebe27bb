"""Commands that filter and format text."""

COMMANDS = {
    "cat": "cat:cat",
    "cut": "cut:cut",
    "head": "head:head",
    "seq": "seq:seq",
    "sort": "sort:sort",
    "tail": "tail:tail",
    "tee": "tee:tee",
    "tr": "tr:tr",
    "uniq": "uniq:uniq",
    "wc": "wc:wc",
    "yes": "yes:yes",
    "sponge": "tee:sponge",
}
