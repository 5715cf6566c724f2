import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wbmind import InputError
from wbmind.architecture import files


@given(st.text("'=+-@a \t"))
def test_a_guarded_cell_is_no_formula_and_can_be_restored(text):
    guarded = files.guard_cell(text)
    assert not guarded.startswith(("=", "+", "-", "@", "\t"))
    assert files.unguard_cell(guarded) == text


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    files.write_csv(tmp_path / "a.csv", [{"text": "=1+1", "number": -1}])
    with (tmp_path / "a.csv").open() as file:
        assert list(csv.DictReader(file)) == [{"text": "'=1+1", "number": "-1"}]


def test_lines_keep_their_numbers_however_the_file_was_saved(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfone\r\n\r\n two \r")
    assert list(files.read_lines(tmp_path / "a")) == [(1, "one"), (3, "two")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{\n"a": }', "line 2, column 6"),
        (b"[" * 100_000, "not valid JSON"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b" " * 2_000_000, "limit of 1 MB"),
    ],
    ids=range(4),
)
def test_bad_json_is_named_with_the_cause(tmp_path, content, words):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(InputError, match=f"a.json.*{words}"):
        files.read_json(tmp_path / "a.json", limit_mb=1)
