"""Shows a user's Markdown file, with its HTML cleaned and its images read from the workspace."""

import asyncio
import base64
import posixpath
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING
from urllib.parse import unquote

import htpy as h
from pyodide.ffi import JsException

from app.dom import Js, create, js_value, load_library, load_style
from app.highlighting import highlight_blocks
from app.markdown import WEB_SCHEMES
from app.paths import MEDIA_TYPES, extension, resolved
from system.protocol.client import CallError

if TYPE_CHECKING:
    from app.workbench import Workbench

LARGEST_IMAGE = 20_000_000
# No style, id, name or data attribute: each could load something, or be taken for a part of the page.
CLEANING = {
    "ALLOWED_TAGS": [
        *("h1", "h2", "h3", "h4", "h5", "h6", "p", "div", "span", "br", "hr", "blockquote", "pre", "code"),
        *(
            "ul",
            "ol",
            "li",
            "dl",
            "dt",
            "dd",
            "table",
            "thead",
            "tbody",
            "tfoot",
            "tr",
            "th",
            "td",
            "caption",
        ),
        *("a", "img", "figure", "figcaption", "details", "summary", "center"),
        *("em", "strong", "b", "i", "u", "s", "del", "ins", "mark", "small", "sub", "sup", "kbd", "abbr"),
    ],
    "ALLOWED_ATTR": [
        "href",
        "src",
        "alt",
        "title",
        "class",
        "align",
        "width",
        "height",
        "colspan",
        "rowspan",
        "start",
    ],
    "ALLOW_DATA_ATTR": False,
    "ALLOW_ARIA_ATTR": False,
    "RETURN_DOM_FRAGMENT": True,
}
KEPT_CLASSES = ("language-", "fragment", "columns", "math", "norun")
LONGEST_FORMULA = 10_000


def clean(library: Js, html: str) -> Js:
    """The harmless part of `html`, as a fragment. Its images wait for `complete`."""
    fragment = library.DOMPurify.sanitize(html, js_value(CLEANING))
    for element in fragment.querySelectorAll("[class]"):
        element.className = " ".join(
            name for name in element.className.split() if name.startswith(KEPT_CLASSES)
        )
    for block in fragment.querySelectorAll("pre"):
        block.tabIndex = 0
    for link in fragment.querySelectorAll("a[href]"):
        address = link.getAttribute("href")
        if address.lower().startswith(WEB_SCHEMES):
            link.target, link.rel = "_blank", "noopener noreferrer"
        else:
            link.href, link.dataset.file = "#", address
    for image in fragment.querySelectorAll("img"):
        address = image.getAttribute("src") or ""
        image.alt = image.alt
        if address.startswith("//") or address.lower().startswith(WEB_SCHEMES):
            image.replaceWith(_absent_image(image.alt, address, "not loaded from the network"))
        elif not address.startswith("data:image/"):
            image.removeAttribute("src")
            image.dataset.image = address
    return fragment


async def complete(root: Js, workbench: "Workbench", path: str) -> None:
    """Colour the code under `root`, typeset its formulas, and fill in the images that the document at `path` names."""
    for image in root.querySelectorAll("img[data-image]"):
        source = linked_path(image.dataset.image, posixpath.dirname(path))
        try:
            image.src = image_url(source, (await workbench.files.read(source, LARGEST_IMAGE)).data)
        except CallError as error:
            image.replaceWith(_absent_image(image.alt, source, str(error)))
    await _typeset(root)
    await highlight_blocks(root)


async def _typeset(root: Js) -> None:
    for code in root.querySelectorAll("pre > code.language-math"):
        code.parentElement.replaceWith(create(h.span(".math.math-block")[code.textContent]))
    if not (formulas := list(root.querySelectorAll(".math"))):
        return
    library, _ = await asyncio.gather(load_library("maths"), load_style("vendor/maths.css"))
    for formula in formulas:
        tex, is_block = formula.textContent, formula.classList.contains("math-block")
        try:
            if len(tex) <= LONGEST_FORMULA:
                library.temml.render(tex, formula, displayMode=is_block, throwOnError=True)
        except JsException as error:
            formula.textContent, formula.title = tex, error.message
            formula.classList.add("math-wrong")
        for labelled in formula.querySelectorAll("[id]"):
            labelled.removeAttribute("id")


async def current_text(workbench: "Workbench", path: str, limit: int) -> str:
    """What an open editor holds for `path`, saved or not, or else the file."""
    draft = workbench.grid.find("editor", path=path) and workbench.drafts.load(path)
    if draft and len(draft.text) <= limit:
        return draft.text
    return (await workbench.files.read(path, limit)).data.decode(errors="replace")


async def follow_text(workbench: "Workbench", path: str, refresh: Callable[[], Awaitable[object]]) -> None:
    """As `Files.follow`, and also when the unsaved text changes."""
    stale = asyncio.Event()
    disconnect = workbench.drafts.changed.connect(lambda edited: stale.set() if edited == path else None)
    try:
        await workbench.files.follow(path, refresh, stale)
    finally:
        disconnect()


def image_url(path: str, content: bytes) -> str:
    """A data URL. An SVG opened from a blob URL would have this site's origin, and so its storage."""
    return f"data:{MEDIA_TYPES.get(extension(path), 'image/png')};base64,{base64.b64encode(content).decode()}"


def linked_path(address: str, folder: str) -> str:
    return resolved(unquote(address.partition("#")[0].partition("?")[0]), folder)


def follow_link(event: Js, workbench: "Workbench", folder: str) -> object:
    """Open the workspace file that a clicked link names."""
    link = event.target.closest("a[data-file]")
    if not link:
        return None
    event.preventDefault()
    address = link.dataset.file
    return None if address.startswith("#") else workbench.open_file(linked_path(address, folder))


def _absent_image(description: str, address: str, reason: str) -> Js:
    return create(h.span(".absent-image", title=address)[f"{description or 'Image'} ({reason})"])
