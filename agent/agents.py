"""The agents of a workspace: one desk for each conversation, and at most one turn at a time in each."""

from importlib.resources import files

from agent.conversation import Conversation, headers
from agent.desk import Desk
from agent.history import Ending, Header, Observer
from agent.loop import Turn
from agent.providers import Provider
from agent.tools import commands
from agent.tools import files as file_tools
from kernel.core import Kernel
from kernel.network import Policy
from kernel.signals import SIGINT, Killed
from kernel.store.journal import Journal
from kernel.task import Task

TOOLS = (
    file_tools.read_file,
    file_tools.write_file,
    file_tools.edit_file,
    file_tools.list_dir,
    commands.run_command,
    commands.task_complete,
)


class AgentError(Exception):
    """A turn cannot start. The text is for the user."""


def provider_for(kernel: Kernel, policy: Policy) -> Provider:
    from agent.providers.endpoint import Endpoint
    from agent.providers.openai import OpenAI

    if "model" not in policy.services:
        raise AgentError(
            "No model is set up. Enter an endpoint in Settings, or give createSandbox a `model`."
        )
    return OpenAI(Endpoint(kernel.gate, policy))


class Agents:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._journal = Journal(kernel.workspace)
        self._desks: dict[str, Desk] = {}
        self._running: dict[str, Task] = {}

    def conversations(self) -> list[Header]:
        return headers(self._journal)

    def load(self, name: str) -> Conversation:
        return Conversation.load(self._journal, name)

    def delete(self, name: str) -> None:
        self._require_idle(name)
        self.load(name).delete()
        if desk := self._desks.pop(name, None):
            desk.close()

    def stop(self, name: str) -> None:
        if task := self._running.get(name):
            task.interrupt(Killed(SIGINT))

    async def turn(self, task: Task, prompt: str, show: Observer, name: str | None = None) -> Ending:
        """Run a turn in `task`: in the conversation `name`, or in a new one about the task's directory."""
        provider = provider_for(self._kernel, task.network)
        if not prompt.strip():
            raise AgentError("Say what the agent should do.")
        if name:
            self._require_idle(name)
        now = self._kernel.now()
        conversation = self.load(name) if name else Conversation.create(self._journal, prompt, task.cwd, now)
        name, project = conversation.header.id, conversation.header.cwd
        self._running[name] = task
        try:
            await show(conversation.header)
            desk = self._desks[name] = self._desks.get(name) or Desk(task, project)
            desk.credit(f"agent {name} {len(conversation.records)}")
            tools = {tool.schema.name: tool for tool in TOOLS}
            return await Turn(conversation, provider, desk, tools, await _instructions(desk), show).run(
                prompt
            )
        finally:
            del self._running[name]

    def _require_idle(self, name: str) -> None:
        if name in self._running:
            raise AgentError("That conversation is running. Stop it first.")


async def _instructions(desk: Desk) -> str:
    template = files("agent").joinpath("instructions.md").read_text("utf-8")
    return template.format(project=desk.project, commands=" ".join(await desk.task.fs.list("/usr/bin")))
