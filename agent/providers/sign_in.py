"""The last step of OpenRouter's sign-in: a code, with the verifier that only this page knows, buys a key."""

from agent.providers import ModelError
from agent.providers.endpoint import Endpoint


async def exchange(endpoint: Endpoint, code: str, verifier: str) -> str:
    body = {"code": code, "code_verifier": verifier, "code_challenge_method": "S256"}
    async with endpoint.stream("/auth/keys", body) as answers:
        keys = [answer["key"] async for answer in answers if answer]
    if len(keys) != 1 or not isinstance(keys[0], str):
        raise ModelError("The service sent no key.")
    return keys[0]
