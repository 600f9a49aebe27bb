"""Draws a PDF with PDF.js. Only the pages near the view hold a picture, and no script of the file runs."""

import asyncio

import htpy as h
from pyodide.ffi import JsException

from app.dom import Js, create, fill, js, js_value, load_library, site_url
from app.errors import UserError
from app.scope import Scope

ZOOMS = (0.5, 0.75, 1, 1.5, 2, 3)
MOST_PIXELS = 16_000_000
RESIZE_PAUSE = 0.15


class PdfView:
    def __init__(self, scope: Scope, scroller: Js) -> None:
        """All that it starts ends with `scope`."""
        self._scope = scope
        self._scroller = scroller
        self._zoom = ZOOMS.index(1)
        self._drawing: dict[int, asyncio.Task[None]] = {}
        self._library: Js = None
        self._document: Js = None

    async def show(self, content: bytes) -> int:
        """Gives the number of pages."""
        self._library = library = await load_library("pdf")
        library.GlobalWorkerOptions.workerSrc = site_url("vendor/pdf-worker.js")
        loading = library.getDocument(js_value({"data": content, "verbosity": 0, "useWasm": False}))
        self._scope.defer(lambda: loading.destroy())
        try:
            self._document = await loading.promise
            size = (await self._document.getPage(1)).getViewport(scale=1)
        except JsException as failure:
            locked = failure.name == "PasswordException"
            raise UserError("It needs a password." if locked else str(failure.message)) from failure
        total, top = int(self._document.numPages), self._scroller.scrollTop
        pages = (
            h.div(".pdf-page", data_page=number, role="group", aria_label=f"Page {number} of {total}")
            for number in range(1, total + 1)
        )
        fill(self._scroller, h.div(".pdf-pages", style=f"--shape: {size.width / size.height}")[pages])
        self._scroller.scrollTop = top
        near = js.IntersectionObserver.new(
            self._scope.callback(self._on_near), root=self._scroller, rootMargin="100%"
        )
        for page in self._scroller.firstChild.children:
            near.observe(page)
        resized = js.ResizeObserver.new(self._scope.callback(lambda *_: self._redraw()))
        resized.observe(self._scroller.firstChild)
        self._scope.defer(lambda: (near.disconnect(), resized.disconnect()))
        return total

    def zoom(self, steps: int) -> None:
        self._zoom = min(max(self._zoom + steps, 0), len(ZOOMS) - 1)
        place = self._scroller.scrollTop / self._scroller.scrollHeight
        self._scroller.firstChild.style.setProperty("--zoom", ZOOMS[self._zoom])
        self._scroller.scrollTop = place * self._scroller.scrollHeight

    def _on_near(self, changes: Js, _: Js) -> None:
        for change in changes:
            number = int(change.target.dataset.page)
            if drawing := self._drawing.pop(number, None):
                drawing.cancel()
            if change.isIntersecting:
                self._drawing[number] = self._scope.spawn(self._draw(number, 0))
            else:
                change.target.replaceChildren()

    def _redraw(self) -> None:
        for number, drawing in self._drawing.items():
            drawing.cancel()
            self._drawing[number] = self._scope.spawn(self._draw(number, RESIZE_PAUSE))

    async def _draw(self, number: int, delay: float) -> None:
        await asyncio.sleep(delay)
        element, page = self._scroller.firstChild.children[number - 1], await self._document.getPage(number)
        size = page.getViewport(scale=1)
        scale = element.clientWidth / size.width
        sharpest = (MOST_PIXELS / (size.width * size.height)) ** 0.5
        viewport = page.getViewport(scale=min(scale * js.devicePixelRatio, sharpest))
        if viewport.width < 1 or viewport.height < 1:
            return
        canvas = create(h.canvas(width=int(viewport.width), height=int(viewport.height)))
        text = create(h.div(".pdf-text"))
        rendering = page.render(canvas=canvas, viewport=viewport)
        await rendering.promise
        element.style.cssText = f"--shape: {size.width / size.height}; --total-scale-factor: {scale}"
        element.replaceChildren(canvas, text)
        words = await page.getTextContent()
        layer = self._library.TextLayer.new(
            textContentSource=words, container=text, viewport=page.getViewport(scale=scale)
        )
        await layer.render()
