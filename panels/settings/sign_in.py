"""OpenRouter's sign-in (OAuth with PKCE), which gives a key without Pinion holding any secret of its own."""

import asyncio
import secrets
from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import urlencode

from app.accounts import origin
from app.dom import js, site_url
from app.scope import Scope
from app.workbench import Workbench
from system.protocol.agent import FinishSignIn
from system.protocol.client import CallError
from system.protocol.frames import Failure

# The page is cross-origin isolated, which cuts a window off from its opener. The returning page answers here.
CHANNEL = "pinion sign-in"
CODE_LIFETIME_SECONDS = 600


async def sign_in(workbench: Workbench, base_url: str) -> str:
    """Opens a window, so call it while a click is fresh. Gives the new key."""
    verifier = secrets.token_urlsafe(48)
    challenge = urlsafe_b64encode(sha256(verifier.encode()).digest()).decode().rstrip("=")
    query = {
        "callback_url": site_url("static/sign-in/return.html"),
        "code_challenge": challenge,
        "code_challenge_method": "S256",
    }
    codes: asyncio.Queue[str] = asyncio.Queue()
    scope, channel = Scope(workbench.notices.report), js.BroadcastChannel.new(CHANNEL)
    scope.defer(lambda: channel.close())
    scope.listen(channel, "message", lambda event: codes.put_nowait(str(event.data)))
    try:
        js.window.open(
            f"{origin(base_url)}/auth?{urlencode(query)}", "_blank", "noopener,width=520,height=760"
        )
        code = await asyncio.wait_for(codes.get(), CODE_LIFETIME_SECONDS)
    except TimeoutError:
        code = ""
    finally:
        scope.close()
    if not code:
        raise CallError(Failure("OpenRouter sent no code. Try again, or paste a key."))
    return await workbench.kernel.call(FinishSignIn(base_url, code, verifier))
