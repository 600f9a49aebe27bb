from app.fuzzy import best_matches

NAMES = ["docs/remain.md", "src/main/other.py", "src/deep/main.py", "main.py", "m/a/i/n.txt", "README"]


def ranked(query, limit=10):
    return [NAMES[index] for index in best_matches(query, NAMES, limit)]


def test_a_file_name_beats_a_folder_name_and_scattered_letters():
    assert ranked("Main") == [
        "main.py",
        "src/deep/main.py",
        "docs/remain.md",
        "src/main/other.py",
        "m/a/i/n.txt",
    ]


def test_letters_must_come_in_order():
    assert ranked("sdm py") == ["src/deep/main.py"]
    assert ranked("niam") == []


def test_no_query_keeps_the_order():
    assert ranked(" ", 2) == NAMES[:2]
