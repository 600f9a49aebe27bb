import pytest

from panels.preview.table import read_rows, table_view

ROWS = [["name", "price, net"], ["Tea", "1,50"], ["a\nb", ""]]


@pytest.mark.parametrize(
    "text",
    [
        'name,"price, net"\nTea,"1,50"\n"a\nb",\n',
        'name, "price, net"\r\n\r\nTea, "1,50"\r\n"a\nb",',
        'name;price, net\nTea;1,50\n"a\nb";\n',
        'name\tprice, net\nTea\t1,50\n"a\nb"\t\n',
        'sep=|\r\nname|price, net\nTea|1,50\n"a\nb"|\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert read_rows(text, ",", 10) == ROWS


def test_a_title_is_not_taken_for_the_header():
    html = "".join(
        str(part) for part in table_view(b"\xef\xbb\xbfPrices;\n\na;<b>\n1;2\n", ",", False) if part
    )
    assert "<caption><div>Prices</div></caption><thead><tr><th>a</th><th>&lt;b&gt;</th>" in html
