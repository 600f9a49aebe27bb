"""Model services. A provider turns a conversation into one streamed request, and the stream into a reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from agent.history import Observer, Record, Reply
from kernel.errors import Refusal


@dataclass(frozen=True, slots=True)
class ToolSchema:
    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Question:
    instructions: str
    records: Sequence[Record]
    tools: Sequence[ToolSchema]
    conversation: str = ""
    """Lets a service send one conversation's requests to the same cache."""


@dataclass(frozen=True, slots=True)
class Offer:
    """A model in a service's list. Where the list does not say, `window` is 0 and `prices` is empty."""

    name: str
    window: int
    prices: list[float]
    """US dollars for a million tokens in, and a million out."""


class ModelError(Refusal):
    """`wait` is how long the service asked to be left alone, if it said."""

    def __init__(self, message: str, retryable: bool = False, wait: float | None = None) -> None:
        super().__init__(message)
        self.retryable = retryable
        self.wait = wait


class ContextFull(ModelError):
    """The request does not fit in the model's context window."""


class Provider(Protocol):
    """Its methods use httpx, so they run in an asyncio task. They raise `ModelError`."""

    async def reply(self, question: Question, show: Observer) -> Reply: ...

    async def window(self) -> int:
        """The model's context window, in tokens."""

    async def offers(self) -> list[Offer]:
        """The service's list of models, by name."""

    async def check(self) -> list[str]:
        """Prove that the address, the key and the model work, and give the models that the service lists."""
