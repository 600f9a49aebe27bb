"""The section of Settings with the model's endpoint, name and key."""

import re

import htpy as h

from app.components import button, count, field
from app.configuration import ModelKey, origin
from app.dom import Js, fill
from app.errors import UserError
from panels.settings.section import Section, radio
from system.protocol.agent import CheckModel
from system.protocol.client import CallError
from system.protocol.session import ModelSettings

PRESETS = {
    "OpenRouter": "https://openrouter.ai/api/v1",
    "Ollama": "http://localhost:11434/v1",
    "LM Studio": "http://localhost:1234/v1",
    "llama.cpp": "http://localhost:8080/v1",
}
# With no password and no query: the endpoint is stored and shown openly.
ENDPOINT = re.compile(r"https?://[^\s/@?#]+(/[^\s?#]*)?", re.IGNORECASE)


class Model(Section):
    id, title = "model", "Model"

    def start(self) -> None:
        fill(self.root, self._model_form())
        self._fields = self.find("form").elements
        self._checks = 0
        self.scope.actions(
            self.root,
            {"preset": self._use_preset, "forget": self._forget_key},
        )
        self.scope.listen(self.find("form"), "submit", self._on_submit)
        self.scope.listen(self._fields.endpoint, "input", lambda _: self._show_stored())
        self.scope.follow(self.workbench.settings.changed, self._show_stored)
        self._show_stored()

    def _model_form(self) -> h.Element:
        settings = self.workbench.settings
        key = settings.key_for(settings.current.model_url)
        lasting = key is None or key.lasting
        presets = [button(name, "preset", value=url) for name, url in PRESETS.items()]
        return h.form(novalidate=True)[
            h.p(".muted")[
                "The agent works with any OpenAI-compatible service whose model can call tools."
                " Requests go straight from this browser to that service."
            ],
            h.div(".row", role="group", aria_label="Known services")[presets],
            field(
                "Endpoint",
                "endpoint",
                "The address before /chat/completions.",
                type="url",
                value=settings.current.model_url,
            ),
            field(
                "Model name",
                "model",
                "After a check, this offers the service’s models.",
                list="models",
                value=settings.current.model_name,
                autocomplete="off",
            ),
            h.datalist("#models"),
            field(
                "API key",
                "key",
                "Sent only to this endpoint. A local server may need none.",
                type="password",
                autocomplete="off",
            ),
            h.fieldset(".field")[
                h.legend["Keep the key"],
                h.div[
                    radio("keep", "browser", "In this browser", lasting),
                    radio("keep", "tab", "For this tab only", not lasting),
                ],
            ],
            h.div(".row")[
                button("Save and check", "save", kind="primary", type="submit"),
                button("Forget the key", "forget"),
            ],
            h.div(".boxed"),
        ]

    def _show_stored(self) -> None:
        settings = self.workbench.settings
        applies = settings.key_for(self._fields.endpoint.value.strip())
        self._fields.key.placeholder = "A key is saved. Leave this empty to keep it." if applies else ""
        self.find("[data-action=forget]").disabled = settings.key_for(settings.current.model_url) is None

    def _use_preset(self, preset: Js) -> None:
        self._fields.endpoint.value = preset.value
        self._fields.model.focus()
        self._show_stored()

    def _forget_key(self, _: Js) -> None:
        settings = self.workbench.settings
        settings.set_model(settings.current.model_url, settings.current.model_name, None)
        self._fields.key.value = ""
        self._fields.key.focus()
        self.say("success", "The key is forgotten.")

    def _on_submit(self, event: Js) -> object:
        event.preventDefault()
        self._checks += 1
        try:
            return self._check(self._save(), self._checks)
        except UserError as error:
            self.say("error", f"Not saved. {error}")
            return None

    def _save(self) -> ModelSettings:
        settings, fields = self.workbench.settings, self._fields
        url = fields.endpoint.value.strip().rstrip("/").removesuffix("/chat/completions")
        name, secret = fields.model.value.strip(), fields.key.value.strip()
        if not ENDPOINT.fullmatch(url):
            raise UserError(
                "The endpoint must be an address such as https://example.org/v1, with no password or query."
            )
        if not (secret.isascii() and secret.isprintable()):
            raise UserError("The key holds a character that no key has. Paste it again.")
        if not secret and (stored := settings.key_for(url)):
            secret = stored.secret
        fields.endpoint.value, fields.key.value = url, ""
        settings.set_model(url, name, ModelKey(secret, fields.keep.value == "browser") if secret else None)
        return ModelSettings(url, name, secret)

    async def _check(self, model: ModelSettings, number: int) -> None:
        self.say("info", f"Saved. Checking {origin(model.base_url)}…")
        try:
            names = await self.workbench.kernel.call(CheckModel(model))
        except CallError as error:
            if number == self._checks:
                self.say("error", f"Saved, but the check failed. {error}")
            return
        if number != self._checks:
            return
        fill(self.find("#models"), [h.option(value=name) for name in names])
        if model.name:
            self.say("success", f"Saved. The service answers, and the agent will use {model.name}.")
        else:
            self.say(
                "warning",
                f"Saved. The service lists {count(len(names), 'model')}: choose one as the model name.",
            )
