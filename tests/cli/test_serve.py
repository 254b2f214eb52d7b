import pytest


@pytest.fixture
def served(monkeypatch):
    calls = []
    monkeypatch.setattr("ctdash.web.serving.serve", lambda model, **options: calls.append((model, options)))
    return calls


@pytest.mark.parametrize("argv", [[], ["serve"]])
def test_the_default_is_this_computer_and_a_browser(argv, served, printed):
    printed(*argv)
    assert served == [(None, {"host": "127.0.0.1", "port": None, "open_browser": True})]


def test_options_need_no_command(served, printed):
    printed("--port", "9000", "--host", "localhost", "--no-browser")
    assert served == [(None, {"host": "localhost", "port": 9000, "open_browser": False})]


def test_a_file_is_opened(served, printed, matrix_file):
    printed("serve", matrix_file([[-1, 2], [0, -3]]), "--transpose")
    assert served[0][0].drift.tolist() == [[-1, 0], [2, -3]]


@pytest.mark.parametrize("argv", [["--port", "70000"], ["--port", "x"], ["--host", ""], ["--drift"]])
def test_bad_options_start_no_server(argv, served, refusal):
    assert argv[0] in refusal("serve", *argv)
    assert not served
