import re

import pytest

from panels.deck.slides import parse_deck

DECK = "---\ntitle: 'Talk'\ntheme: black\n---\n# One\n\n---\n\nTwo\n--\nThree\n\nNote: say this\nand this\n"


def texts(markdown):
    return [
        " ".join(re.sub("<.*?>", "", slide.html, flags=re.S).split()) for slide in parse_deck(markdown).slides
    ]


@pytest.mark.parametrize(
    "markdown",
    [
        DECK,
        DECK.replace("\n", "\r\n"),
        DECK.replace("\n", "\r"),
        "\ufeff" + DECK,
        "\n" + DECK + "\n---\n",
        DECK.replace("\n", " \n"),
    ],
)
def test_a_deck_reads_the_same_however_it_was_saved(markdown):
    deck = parse_deck(markdown)
    assert (deck.title, texts(markdown)) == ("Talk", ["One", "Two", "Three"])
    assert deck.slides[2].notes == "<p>say this\nand this</p>\n"


@pytest.mark.parametrize(
    "markdown",
    [
        "```yaml\n---\na: 1\n--\nNote: code\n```",
        "~~~\n```\n---\n~~~",
        "````\n```\n---\n```\n````",
        "- item\n  ```\n  ---\n  ```",
        "a\n\n    ---\n\nb",
        "<pre>\n\n---\n\n</pre>",
        "a\n\n<!--\n---\n-->",
        "a | b\n--- | ---\n1 | 2",
        "```\nnever closed\n---\n",
    ],
)
def test_dashes_in_code_do_not_split(markdown):
    assert len(parse_deck(markdown).slides) == 1


def test_a_leading_rule_is_not_front_matter():
    assert texts("---\n# One\n\nKey: value\n---\nTwo") == ["One Key: value", "Two"]


def test_a_slide_may_begin_with_code_right_after_html():
    assert len(parse_deck("<div>a</div>\n---\n```\n---\n```\n---\nc").slides) == 3


def test_marp_has_no_note_lines():
    assert texts("---\nmarp: true\n---\nNote: shown") == ["Note: shown"]


def test_links_may_be_defined_on_another_slide():
    assert (
        'href="https://example.org"'
        in parse_deck("[a]\n\n---\n\nb\n\n[a]: https://example.org").slides[0].html
    )


def test_marp_comments_and_image_sizes():
    (slide,) = parse_deck("<!-- _class: lead -->\n![w:200 logo](a.png)\n\n<!-- Smile. -->").slides
    assert slide.notes == "<p>Smile.</p>\n"
    assert 'width="200"' in slide.html
