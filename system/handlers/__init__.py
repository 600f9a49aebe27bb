"""What the kernel does for each request of the protocol."""

from system.handlers import agent, files, session, shell
from system.peer import Handler

HANDLERS: dict[type, Handler] = {**session.HANDLERS, **files.HANDLERS, **shell.HANDLERS, **agent.HANDLERS}
