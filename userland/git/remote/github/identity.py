"""Finds out whose the GitHub token is."""

from kernel.task import Task
from userland.git.remote.github.api import Api, understanding


async def signed_in_as(task: Task) -> str:
    """The account's name, or nothing if there is no token. Either way, GitHub has answered."""
    api = Api(task, "", patient=False)
    with understanding():
        if api.has_token:
            return str((await api.call("GET", "//user"))["login"])
        await api.call("GET", "//rate_limit")
        return ""
