import pytest

from agent.agents import Order
from agent.history import Asking, CallResult, Prompt
from kernel.network import Policy
from system.handlers.session import model_service
from system.protocol.session import ModelSettings
from tests.servers.model import ModelServer, Say, call


class Seat:
    """A user in /home/user/p, with a scripted model."""

    def __init__(self, system, task, model):
        self.agents, self.task, self.model = system.agents(), task, model
        self.events, self.answers, self.conversation = [], [], None
        self.use()

    def use(self, **settings):
        service = model_service(ModelSettings(self.model.base_url, "scripted", self.model.key, **settings))
        self.task.network = Policy(None, {"model": service})

    async def show(self, event):
        self.events.append(event)
        self.conversation = self.events[0].id
        if isinstance(event, Asking):
            self.agents.running[self.conversation].approvals.answer(event.id, self.answers.pop(0))

    async def turn(self, *script, prompt="Go.", **order):
        self.model.script = list(script)
        order = Order(prompt and Prompt(prompt), self.conversation, **order)

        async def program(task):
            self.ending = await self.agents.turn(task, order, self.show)
            return 0

        self.running = self.task.spawn(program, ["turn"])
        return None if await self.running.wait() else self.ending

    async def shell(self, *commands, **order):
        """The output of each command, run by the agent in one turn."""
        await self.turn(Say("", *(call("run_command", command=command) for command in commands)), **order)
        return [result.output for result in self.of(CallResult)[-len(commands) :]]

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


@pytest.fixture
async def seat(system, task):
    await task.fs.mkdir("p")
    await task.fs.chdir("p")
    with ModelServer() as model:
        yield Seat(system, task, model)
