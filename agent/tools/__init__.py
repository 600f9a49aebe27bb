"""What a tool is. Its parameters are declared once, for the model's schema and for checking each call."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from agent.history import ToolCall
from agent.providers import ToolSchema
from kernel import safe_json

if TYPE_CHECKING:
    from agent.desk import Desk

_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


class ToolError(Exception):
    """The call did nothing. The text tells the model why, and what to do instead."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    output: str
    ok: bool = True
    diff: str = ""
    ends_turn: bool = False


@dataclass(frozen=True, slots=True)
class Context:
    """What one call works with."""

    desk: Desk
    print: Callable[[str], Awaitable[None]]
    """Shows the user live output."""


class Tool(Protocol):
    @property
    def schema(self) -> ToolSchema: ...

    async def run(self, context: Context, arguments: dict[str, Any]) -> ToolResult: ...


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: type
    description: str
    required: bool = True


@dataclass(frozen=True, slots=True)
class Function:
    """A tool that is a Python function of the context and its parameters."""

    function: Callable[..., Awaitable[ToolResult]]
    description: str
    parameters: Sequence[Parameter]

    @property
    def schema(self) -> ToolSchema:
        properties = {
            p.name: {"type": _JSON_TYPES[p.type], "description": p.description} for p in self.parameters
        }
        required = [p.name for p in self.parameters if p.required]
        parameters = {"type": "object", "properties": properties, "required": required}
        return ToolSchema(self.function.__name__, self.description, parameters)

    async def run(self, context: Context, arguments: dict[str, Any]) -> ToolResult:
        given = {name: value for name, value in arguments.items() if value is not None}
        known = [parameter.name for parameter in self.parameters]
        if unknown := sorted(given.keys() - known):
            raise ToolError(f"Unknown parameter {unknown[0]!r}. The parameters are: {', '.join(known)}.")
        for parameter in self.parameters:
            if parameter.name not in given and parameter.required:
                raise ToolError(f"The parameter {parameter.name!r} is required.")
            if parameter.name in given and type(given[parameter.name]) is not parameter.type:
                raise ToolError(
                    f"The parameter {parameter.name!r} must be of type {_JSON_TYPES[parameter.type]}."
                )
        return await self.function(context, **given)


def tool(
    description: str, *parameters: Parameter
) -> Callable[[Callable[..., Awaitable[ToolResult]]], Function]:
    return lambda function: Function(function, description, parameters)


def parse_arguments(call: ToolCall) -> dict[str, Any] | None:
    """The call's arguments, or `None` if they are not a JSON object."""
    try:
        arguments = safe_json.loads(call.arguments.strip() or "{}")
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None
