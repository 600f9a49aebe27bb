"""The box in which a task is written, with its `@file` suggestions and its images."""

import posixpath
from base64 import b64encode
from collections.abc import Callable

import htpy as h

from app.components import Command, byte_size, command_label, tool
from app.dom import Js, chord, fill
from app.errors import UserError
from app.fuzzy import best_matches
from app.panel import Panel
from app.paths import file_icon
from panels.agent import mentions
from system.protocol.agent import UserSaid

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
LARGEST_IMAGE = 5_000_000
MOST_IMAGES = 6
MOST_FILES = 20_000
MOST_SUGGESTIONS = 8


def composer_skeleton() -> h.Element:
    box = h.textarea(aria_label="Task", aria_autocomplete="list", rows=2)
    return h.div(".composer")[
        h.div("#mentions.mentions", role="listbox", aria_label="Files", hidden=True),
        h.div(".attachments"),
        box,
        h.input(type="file", accept=",".join(IMAGE_TYPES), multiple=True, hidden=True),
        h.div(".composer-bar"),
    ]


class Composer:
    def __init__(self, panel: Panel, project: Callable[[], str], on_key: Callable[[str], bool]) -> None:
        """`on_key` gets the keys that the suggestions do not use, and says whether it took one."""
        self.box = box = panel.find(".composer textarea")
        self._panel, self._project, self._on_other_key = panel, project, on_key
        self._list, self._picker = panel.find(".mentions"), panel.find(".composer input")
        self._images: list[str] = []
        self._files: list[str] | None = None
        self._suggestions: list[str] = []
        self._chosen = 0
        box.value = panel.slot.state.get("task", "")
        scope, root = panel.scope, panel.root
        handlers = {"attach": lambda _: self._picker.click(), "detach": self._detach}
        scope.actions(root, {**handlers, "mention": lambda row: self._accept(row.dataset.path)})
        scope.listen(box, "keydown", self._on_key)
        scope.listen(box, "input", self._on_input)
        scope.listen(box, "blur", lambda _: self._suggest([]))
        scope.listen(box, "click", lambda _: self._suggest([]))
        scope.listen(
            self._list, "mousedown", lambda event: event.preventDefault()
        )  # The box keeps the focus.
        scope.listen(box, "paste", self._on_paste)
        scope.listen(root, "dragover", _accept_files)
        scope.listen(root, "drop", self._on_drop)
        scope.listen(self._picker, "change", self._on_picked)

    def peek(self) -> UserSaid | None:
        text = self.box.value.strip()
        return UserSaid(text, list(self._images)) if text or self._images else None

    def clear(self) -> None:
        self._set("", [])

    def give_back(self, said: UserSaid) -> None:
        if said != self.peek():  # Several forks may each return the same task.
            self._set("\n\n".join(filter(None, [said.text, self.box.value])), [*said.images, *self._images])

    def _set(self, text: str, images: list[str]) -> None:
        self.box.value, self._images = text, images
        self._panel.slot.remember(task=text)
        self._suggest([])
        self._draw_images()

    def _on_key(self, event: Js) -> None:
        pressed = chord(event)
        if event.isComposing:
            return
        if self._suggestions and pressed in ("ArrowDown", "ArrowUp"):
            self._suggest(self._suggestions, self._chosen + (1 if pressed == "ArrowDown" else -1))
        elif self._suggestions and pressed in ("Enter", "Tab"):
            self._accept(self._suggestions[self._chosen])
        elif self._suggestions and pressed == "Escape":
            self._suggest([])
        elif not self._on_other_key(pressed):
            return
        event.preventDefault()

    def _around_caret(self) -> tuple[str, str]:
        # The browser counts in UTF-16.
        units, caret = self.box.value.encode("utf-16-le", "replace"), 2 * self.box.selectionStart
        return units[:caret].decode("utf-16-le", "replace"), units[caret:].decode("utf-16-le", "replace")

    async def _on_input(self, _: Js) -> None:
        self._panel.slot.remember(task=self.box.value)
        if mentions.being_typed(self._around_caret()[0]) is None:
            self._files = None
        elif self._files is None:
            self._files = []
            self._files = await self._panel.workbench.files.paths_under(self._project(), MOST_FILES)
        query, files = mentions.being_typed(self._around_caret()[0]), self._files or []
        self._suggest(
            [] if query is None else [files[n] for n in best_matches(query, files, MOST_SUGGESTIONS)]
        )

    def _suggest(self, paths: list[str], chosen: int = 0) -> None:
        if not (paths or self._suggestions):
            return
        self._suggestions, self._chosen = paths, chosen % max(len(paths), 1)
        fill(self._list, [_suggestion(path, n, n == self._chosen) for n, path in enumerate(paths)])
        self._list.hidden = not paths
        if paths:
            self.box.setAttribute("aria-activedescendant", f"mention-{self._chosen}")
        else:
            self.box.removeAttribute("aria-activedescendant")

    def _accept(self, path: str) -> None:
        before, after = self._around_caret()
        before = mentions.completed(before, path)
        self._set(before + after.removeprefix(" "), self._images)
        self._files = None
        self.box.selectionStart = self.box.selectionEnd = len(before.encode("utf-16-le", "replace")) // 2

    def _on_paste(self, event: Js) -> object:
        # Text that is copied from a document often comes with a picture of itself.
        if not event.clipboardData.files.length or event.clipboardData.getData("text/plain"):
            return None
        event.preventDefault()
        return self._attach(list(event.clipboardData.files))

    def _on_drop(self, event: Js) -> object:
        return self._attach(list(event.dataTransfer.files)) if _accept_files(event) else None

    def _on_picked(self, _: Js) -> object:
        files, self._picker.value = list(self._picker.files), ""
        return self._attach(files)

    async def _attach(self, files: list[Js]) -> None:
        for file in files:
            if file.type not in IMAGE_TYPES:
                raise UserError(
                    f"{file.name} is not a PNG, JPEG, GIF or WebP image. Upload it in Files instead."
                )
            if file.size > LARGEST_IMAGE:
                raise UserError(
                    f"{file.name} is larger than {byte_size(LARGEST_IMAGE)}, the most for an image."
                )
            if len(self._images) >= MOST_IMAGES:
                raise UserError(f"A message can have {MOST_IMAGES} images.")
            data = b64encode((await file.arrayBuffer()).to_bytes()).decode()
            self._images.append(f"data:{file.type};base64,{data}")
            self._draw_images()
        self.box.focus()

    def _detach(self, chosen: Js) -> None:
        del self._images[int(chosen.value)]
        self._draw_images()
        self.box.focus()

    def _draw_images(self) -> None:
        images = [
            h.span[
                h.img(src=image, alt=f"Image {n + 1}"),
                tool(f"Remove image {n + 1}", "detach", "x", value=str(n)),
            ]
            for n, image in enumerate(self._images)
        ]
        fill(self._panel.find(".attachments"), images)


def _accept_files(event: Js) -> bool:
    if has_files := bool(event.dataTransfer.types.includes("Files")):
        event.preventDefault()
    return has_files


def _suggestion(path: str, number: int, chosen: bool) -> h.Element:
    folder, name = posixpath.split(path)
    return h.div(
        f"#mention-{number}.option",
        role="option",
        aria_selected=str(chosen).lower(),
        data_action="mention",
        data_path=path,
    )[command_label(Command(name, tuple, file_icon(name), detail=folder))]
