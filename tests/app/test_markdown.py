from html.parser import HTMLParser

import pytest

from app.markdown import render_message


def elements(text):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(render_message(text))
    return found


@pytest.mark.parametrize(
    "text",
    [
        "<script>go()</script>",
        "<img src=x onerror=go()>",
        "![a](https://example.org/a.png)",
        "![a][b]\n\n[b]: //example.org/a.png",
        '![" onload="go()](x)',
        "[a](javascript:go())",
        "[a](JaVaScRiPt&#58;go())",
        "[a](data:image/png;base64,AAAA)",
        '```"><img src=x>\ncode\n```',
    ],
)
def test_a_message_runs_nothing_and_loads_nothing(text):
    for tag, attributes in elements(text):
        assert tag in ("p", "span", "a", "pre", "code")
        assert attributes.keys() <= {"class", "title", "href", "data-file", "tabindex"}
        assert attributes.get("href", "#") == "#"


def test_web_links_open_elsewhere_and_others_name_files():
    _, (_, web), (_, local) = elements("[a](https://example.org/x) [b](src/main.py)")
    assert (web["href"], web["target"], web["rel"]) == (
        "https://example.org/x",
        "_blank",
        "noopener noreferrer",
    )
    assert local == {"href": "#", "data-file": "src/main.py"}
