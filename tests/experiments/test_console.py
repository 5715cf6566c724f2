from wbmind import InputError
from wbmind import cli as command_line
from wbmind.experiments.console import track


def test_a_bar_that_an_error_cuts_short_comes_before_the_error(cli, monkeypatch):
    def command():
        items = track(range(3), "counting")
        next(items)
        raise InputError("no more")

    monkeypatch.setattr(command_line, "app", command)
    bar, error = cli(code=2).stderr.splitlines()
    assert (bar.split()[0], error) == ("counting", "error: no more")
