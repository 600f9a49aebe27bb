"""The agent."""

from system.peer import Handler

HANDLERS: dict[type, Handler] = {}
