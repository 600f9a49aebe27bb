"""The page's line to the kernel: calls that wait until it is ready, and banners when it is not well."""

import asyncio

from app.components import Command
from app.configuration import Settings
from app.dom import Js, js, js_value, make_blob, save_blob
from app.files import KERNEL_GONE
from app.notices import Notices
from app.scope import Scope
from app.signal import Signal
from system.protocol.client import CallError, Client, Listener
from system.protocol.frames import Event, Failure, Message, Request, Result
from system.protocol.session import Download, Hello, ModelSettings


class Kernel:
    def __init__(self, workspace: str, settings: Settings, notices: Notices) -> None:
        from pyscript.js_modules import connection

        # "starting", "ready", "unresponsive", "restarting" or "failed".
        self.state = "starting"
        self.durable = True
        self.changed: Signal[[]] = Signal()
        self._workspace = workspace
        self._settings = settings
        self._notices = notices
        self._scope = scope = Scope(notices.report)
        self._ready = asyncio.Event()
        self._failure = ""
        self._model: ModelSettings | None = None
        self._sandbox: Js = None
        self._greeting = asyncio.Lock()
        self._client = Client(lambda frame: self._link.send(js_value(frame)), self._on_notice)
        self._link = connection.connect(
            workspace=workspace,
            onFrame=scope.callback(lambda frame: self._client.receive(frame.to_bytes())),
            onState=scope.callback(self._on_state),
        )
        scope.follow(settings.changed, self._on_settings)

    async def ready(self) -> None:
        await self._ready.wait()

    async def call(self, request: Request[Result, Event], on_event: Listener[Event] | None = None) -> Result:
        """Raises `CallError`. While the kernel is starting, the call waits for it."""
        if self.state == "failed":
            raise CallError(Failure(f"The kernel is not running. {self._failure}", KERNEL_GONE))
        await self._ready.wait()
        return await self._client.call(request, on_event)

    def post(self, request: Request[None, None]) -> None:
        if self._ready.is_set():
            self._client.post(request)

    def restart(self) -> None:
        self._link.restart()

    def _on_state(self, state: str, message: str) -> None:
        banner = self._notices.banner
        if state == "ready":
            self._scope.spawn(self._greet())
            return
        if state == "responsive":
            self._notices.dismiss("kernel")
            state = "ready"
        elif state == "unresponsive":
            banner("kernel", "warning", f"{message} It may be busy.", Command("Restart it", self.restart))
        else:
            self._ready.clear()
            self._client.reset()
            if state == "restarting":
                banner("kernel", "warning", f"{message} Running programs have ended. Saved files are kept.")
            elif state == "failed":
                self._failure = message
                banner("kernel", "error", message, Command("Try again", self.restart))
            else:
                self._notices.dismiss("kernel")
        self.state = state
        self.changed.emit()

    def _on_settings(self) -> None:
        if self._ready.is_set() and self._settings.model() != self._model:
            self._scope.spawn(self._greet())

    async def _greet(self) -> None:
        """Tell the kernel this page's settings, and give `window.pinion` the same."""
        async with self._greeting:
            model = self._model = self._settings.model()
            environment = {"TZ": js.Intl.DateTimeFormat().resolvedOptions().timeZone or "UTC"}
            try:
                welcome = await self._client.call(Hello(env=environment, allow=None, model=model))
            except CallError as error:
                if error.code == KERNEL_GONE:
                    return
                # Settings that the kernel refuses must not lock the user out of the workspace.
                self._notices.report(error)
                model = None
                welcome = await self._client.call(Hello(env=environment, allow=None))
            self.state, self.durable = "ready", welcome.durable
            self._ready.set()
            self.changed.emit()
            if not welcome.durable:
                warning = "This browser gives Pinion no lasting storage. Files will be lost when you leave."
                self._notices.banner("storage", "warning", warning)
            await self._publish_sandbox(environment, model)

    async def _publish_sandbox(self, environment: dict[str, str], model: ModelSettings | None) -> None:
        from pyscript.js_modules import pinion

        options: dict[str, object] = {"network": {"allow": ["*"]}}
        if model:
            options["model"] = {"baseUrl": model.base_url, "name": model.name, "apiKey": model.api_key}
        if self._sandbox:
            await self._sandbox.configure(js_value(options))
        else:
            options |= {"workspace": self._workspace, "env": environment}
            js.window.pinion = self._sandbox = await pinion.createSandbox(js_value(options))

    def _on_notice(self, notice: Message) -> None:
        if isinstance(notice, Download):
            save_blob(notice.name, make_blob([notice.data]))
        elif isinstance(notice, Failure):
            self._notices.toast(notice.message, "error")
