"""Shows the pet while the setup asks for it. Its code loads on first use, as a panel's does."""

import importlib

from app.scope import Scope
from app.workbench import Workbench


def keep_companion(implementation: str, workbench: Workbench, lifetime: Scope) -> None:
    """`implementation` is "module:Class". It takes the workbench and a scope, and has `start`."""
    shown: list[Scope] = []

    def follow_setup() -> None:
        wanted = workbench.setups.current.pet
        if shown and not wanted:
            shown.pop().close()
        elif wanted and not shown:
            module, name = implementation.split(":")
            shown.append(scope := Scope(workbench.notices.report))
            scope.spawn(getattr(importlib.import_module(module), name)(workbench, scope).start())

    lifetime.follow(workbench.setups.changed, follow_setup)
    lifetime.call(follow_setup)
