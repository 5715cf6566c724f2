import pytest

from wbmind import InputError
from wbmind.experiments.output import resumable_folder


def test_overwrite_spares_the_files_of_a_command_that_is_still_at_work(tmp_path):
    with resumable_folder(tmp_path, "run", ["weights"], {}):
        (tmp_path / "weights").write_text("hours of work")
        with (
            pytest.raises(InputError, match="another wbmind is at work"),
            resumable_folder(tmp_path, "run", ["weights"], {}, overwrite=True),
        ):
            pass
        assert (tmp_path / "weights").read_text() == "hours of work"


def test_a_damaged_record_of_an_earlier_run_stops_no_later_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with resumable_folder(None, "run", [], {}) as first:
        first.record.write_text("{")
    with resumable_folder(None, "run", [], {}) as second:
        assert second.path.name == "run-2"
