import htpy as h

from panels.agent.cards import entry_view
from panels.agent.transcript import Remark, Reply, Task, Transcript
from system.protocol.agent import (
    ApprovalWanted,
    ModelSaid,
    Retrying,
    ToolFinished,
    ToolPrinted,
    ToolStarted,
    TurnEnded,
    UserSaid,
)


def after(*events):
    transcript = Transcript()
    for event in events:
        transcript.apply(event)
    return transcript


def test_pieces_join_and_a_retry_drops_the_broken_reply():
    events = (
        UserSaid("go"),
        ModelSaid("hm", True),
        ModelSaid("bro"),
        Retrying("Cut.", 2),
        ModelSaid("a"),
        ModelSaid("b"),
    )
    assert after(*events).entries == [
        Task("go"),
        Remark("retrying", "Cut. Trying again in 2 s."),
        Reply("ab"),
    ]


def test_output_reaches_its_own_call_even_if_ids_repeat():
    first = ToolStarted("1", "run_command", "a"), ToolPrinted("1", "live"), ToolFinished("1", True, "whole")
    second = (
        ToolStarted("1", "run_command", "b"),
        ToolPrinted("1", "x" * 99_999 + "end"),
        TurnEnded("stopped", ""),
    )
    one, two, _ = after(*first, *second).entries
    assert (one.output, one.status) == ("whole", "done")
    assert (len(two.output), two.output[-3:], two.status) == (20_000, "end", "interrupted")


def test_a_question_lapses_with_its_call():
    asking = ToolStarted("1", "run_command", "curl"), ApprovalWanted(7, "network", "https://example.org", "")
    assert "Allow" in str(h.div[entry_view(after(*asking).entries[1], 1, True)])
    assert after(*asking, ToolFinished("1", False, "")).entries[1].status == "lapsed"


def test_all_that_a_model_or_a_file_wrote_stays_text():
    tag = "<b>"
    transcript = after(
        *(UserSaid(tag), ModelSaid(tag), ToolStarted("1", tag, tag), ToolFinished("1", False, tag)),
        *(ToolStarted("2", "edit_file", tag), ToolFinished("2", True, "", f"@@\n+{tag}")),
        *(TurnEnded("done", tag), TurnEnded("failed", tag)),
    )
    for entry in transcript.entries:
        markup = str(h.div[entry_view(entry, 0, False)])
        assert "&lt;b&gt;" in markup
        assert tag not in markup
