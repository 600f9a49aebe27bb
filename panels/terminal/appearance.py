"""How a terminal looks: its font and colours, which come from the style sheets, and its renderer."""

from app.dom import Js, js, js_value, load_library
from app.scope import Scope

SCROLLBACK_LINES = 10_000
HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
ANSI_NAMES = (*HUES, *(f"bright{hue.title()}" for hue in HUES))
SOFTWARE_RENDERERS = ("SwiftShader", "llvmpipe", "Basic Render")


def options(root: Js) -> dict[str, object]:
    return {
        "allowProposedApi": True,
        "cursorBlink": True,
        "fontFamily": js.getComputedStyle(root).getPropertyValue("--mono"),
        "fontSize": 13,
        "lineHeight": 1.2,
        "minimumContrastRatio": 4.5,
        "scrollback": SCROLLBACK_LINES,
        "theme": _theme(root),
    }


def apply_theme(xterm: Js, root: Js) -> None:
    xterm.options.theme = js_value(_theme(root))


def _theme(root: Js) -> dict[str, str]:
    variable = js.getComputedStyle(root).getPropertyValue
    return {
        "background": variable("--canvas"),
        "foreground": variable("--text"),
        "cursor": variable("--accent"),
        "cursorAccent": variable("--canvas"),
        "selectionBackground": variable("--accent") + "55",
        **dict(zip(ANSI_NAMES, variable("--ansi").split(), strict=False)),
    }


async def use_graphics_card(xterm: Js, scope: Scope) -> None:
    """Draw with WebGL where hardware does it. If that is lost, xterm.js goes back to drawing with the DOM."""
    probe = js.document.createElement("canvas").getContext("webgl2", failIfMajorPerformanceCaveat=True)
    if not probe:
        return
    details = probe.getExtension("WEBGL_debug_renderer_info")
    renderer = probe.getParameter(details.UNMASKED_RENDERER_WEBGL if details else probe.RENDERER)
    probe.getExtension("WEBGL_lose_context").loseContext()
    if not any(name in renderer for name in SOFTWARE_RENDERERS):
        addon = (await load_library("xterm-webgl")).WebglAddon.new()
        addon.onContextLoss(scope.callback(lambda *_: addon.dispose()))
        xterm.loadAddon(addon)
