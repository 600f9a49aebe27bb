"""Makes the element of one slide."""

import re

import htpy as h

from app import documents
from app.dom import Js, create, js
from app.markdown import new_parser
from panels.deck.looks import Look
from panels.deck.slides import Slide

# Below this brightness, out of 255, a background needs light text.
DARK = 140


def slide_element(purify: Js, slide: Slide) -> Js:
    look = slide.look
    frame = create(
        h.div(class_=["slide-frame", *(f"slide-{name}" for name in look.classes)])[h.div(".slide.prose")]
    )
    content = frame.firstChild
    content.append(documents.clean(purify, slide.html))
    frame.style.background, frame.style.color = look.background, look.colour
    if look.backdrops:
        frame.prepend(_backdrops(purify, look))
        if side := look.backdrops[0].side:
            frame.style.setProperty(f"--{side}", f"{look.backdrops[0].percent}%")
    for name, text in (("header", look.header), ("footer", look.footer)):
        if text:
            frame.append(create(h.div(f".slide-{name}")))
            frame.lastChild.append(documents.clean(purify, new_parser(html=True).renderInline(text)))
    if look.numbered:
        frame.append(create(h.div(".slide-page")))
    return frame


def choose_palette(frame: Js, theme_palette: str) -> None:
    """Make the text readable on whatever the background is. The slide has to be in the document."""
    frame.removeAttribute("data-palette")
    if "slide-invert" in frame.className.split():
        frame.dataset.palette = "light" if theme_palette == "dark" else "dark"
    if frame.style.backgroundColor not in ("", "initial"):
        colour = js.getComputedStyle(frame).backgroundColor
        if found := re.fullmatch(r"rgb\((\d+), (\d+), (\d+)\)", colour):
            red, green, blue = map(int, found.groups())
            frame.dataset.palette = "dark" if 0.3 * red + 0.59 * green + 0.11 * blue < DARK else "light"


def _backdrops(purify: Js, look: Look) -> Js:
    holder = create(h.div(class_=["slide-backdrops", look.backdrops[0].side]))
    for each in look.backdrops:
        holder.append(documents.clean(purify, str(h.img(src=each.address, alt=""))))
        holder.lastChild.classList.toggle("contained", each.contained)
    return holder
