"""Finds the grammar for a file or a code block, and colours the code blocks of rendered Markdown."""

import htpy as h

from app.dom import Js, fill, js_value, load_library

LONGEST_BLOCK = 20_000


def highlighters(library: Js) -> list[Js]:
    """Lezer's usual token classes, and three that GitHub's colours need as well."""
    tags = library.tags
    called = [tags.function(tags.variableName), tags.function(tags.propertyName)]
    extra = [
        {"tag": [*called, tags.function(tags.definition(tags.variableName))], "class": "tok-function"},
        {"tag": tags.tagName, "class": "tok-tag"},
        {"tag": tags.standard(tags.variableName), "class": "tok-builtin"},
    ]
    return [library.classHighlighter, library.tagHighlighter(js_value(extra))]


def language_for_file(library: Js, name: str, first_line: str) -> Js:
    """CodeMirror's description of the language, which is false if there is none."""
    descriptions = library.LanguageDescription
    if name in (".bashrc", ".profile", ".bash_profile"):
        name = "profile.sh"
    found = descriptions.matchFilename(library.languages, name)
    if not found and first_line.startswith("#!"):
        interpreter = first_line.replace("/", " ").split()[-1].rstrip("0123456789.")
        return descriptions.matchLanguageName(library.languages, interpreter, False)
    return found


async def highlight_blocks(root: Js) -> None:
    blocks = list(root.querySelectorAll('pre > code[class^="language-"]'))
    if not blocks:
        return
    library = await load_library("languages")
    styles = js_value(highlighters(library))
    for block in blocks:
        name, code = block.className.removeprefix("language-"), block.textContent
        descriptions = library.LanguageDescription
        language = descriptions.matchLanguageName(library.languages, name, False)
        language = language or descriptions.matchFilename(library.languages, f"block.{name}")
        if language and len(code) <= LONGEST_BLOCK:
            tree = (await language.load()).language.parser.parse(code)
            fill(block, _tokens(library, code, tree, styles))


def _tokens(library: Js, code: str, tree: Js, styles: Js) -> list[h.Node]:
    tokens: list[h.Node] = []
    library.highlightCode(
        code,
        tree,
        styles,
        lambda text, classes: tokens.append(h.span(class_=classes)[text] if classes else text),
        lambda: tokens.append("\n"),
    )
    return tokens
