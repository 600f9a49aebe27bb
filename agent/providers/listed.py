"""What providers share: a model's name, and what the service's own list says about its models."""

from typing import Any

from agent.history import Event, Observer, Prompt, Reply
from agent.providers import ModelError, Offer, Question
from agent.providers.endpoint import Endpoint

DEFAULT_WINDOW = 128_000


class _Answering(Exception):
    """The first words of a reply prove enough."""


class ListedProvider:
    listing = "/models"

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.model = endpoint.service.settings["name"]
        self._window = int(endpoint.service.settings.get("window") or 0)
        self._entry: dict[str, Any] | None = None

    async def reply(self, question: Question, show: Observer) -> Reply:
        raise NotImplementedError

    async def entry(self) -> dict[str, Any]:
        """The model's entry in the list. It is empty if there is none, since not every service has a list."""
        if self._entry is None:
            try:
                self._entry = (await self._models()).get(self.model, {})
            except ModelError:
                self._entry = {}
        return self._entry

    async def window(self) -> int:
        if self._window:
            return self._window
        return _stated_window(await self.entry()) or DEFAULT_WINDOW

    async def offers(self) -> list[Offer]:
        models = await self._models()
        return [Offer(name, _stated_window(models[name]), _prices(models[name])) for name in sorted(models)]

    async def check(self) -> list[str]:
        if not self.model:
            return sorted(await self._models())

        async def interrupt(_: Event) -> None:
            raise _Answering

        try:  # Many services list their models without a key, so only a real request proves one.
            await self.reply(Question("Be brief.", [Prompt("Say OK.")], []), interrupt)
        except _Answering:
            pass
        try:
            return sorted(await self._models())
        except ModelError:
            return []

    async def _models(self) -> dict[str, dict[str, Any]]:
        listed = await self.endpoint.get(self.listing)
        try:
            return {str(model["id"]): model for model in listed["data"]}
        except (TypeError, LookupError):
            raise ModelError("The service's list of models is not in the usual form.") from None


def _stated_window(entry: dict[str, Any]) -> int:
    stated = (
        entry.get("context_length") or entry.get("max_input_tokens") or (entry.get("meta") or {}).get("n_ctx")
    )
    return stated if isinstance(stated, int) and stated > 0 else 0


def _prices(entry: dict[str, Any]) -> list[float]:
    try:
        prices = [float(entry["pricing"][side]) * 1e6 for side in ("prompt", "completion")]
    except (LookupError, TypeError, ValueError):
        return []
    return prices if min(prices) >= 0 else []  # A model that routes to others has no price of its own.
