import pytest

from app.drafts import Draft, Drafts
from app.storage import DamagedDataError, NewerDataError, Record


def test_fields_come_back(storage):
    record = Record(storage, "layout", "the layout")
    assert record.load() is None
    record.save({"name": "caf\udce9"})
    assert record.load() == {"name": "caf\udce9"}


def test_newer_data_is_neither_read_nor_changed(storage):
    storage["layout"] = newer = '{"version": 2, "shape": "unknown"}'
    record = Record(storage, "layout", "the layout")
    for action in (record.load, record.remove, lambda: record.save({})):
        with pytest.raises(NewerDataError, match="the layout"):
            action()
    assert storage == {"layout": newer}


@pytest.mark.parametrize("text", ["", "{", "[]", "null", "{}", '{"version": "1"}'])
def test_damaged_data_is_reported_and_can_be_replaced(storage, text):
    storage["layout"] = text
    record = Record(storage, "layout", "the layout")
    with pytest.raises(DamagedDataError):
        record.load()
    record.save({"good": True})
    assert record.load() == {"good": True}


def test_drafts_are_listed_and_follow_a_rename(storage):
    drafts, draft = Drafts(storage), Draft("text", "utf-8", "abc")
    storage["layout"] = "{}"
    drafts.save("/a", draft)
    drafts.move("/a", "/b")
    assert (drafts.paths(), drafts.load("/a"), drafts.load("/b")) == (["/b"], None, draft)
