import json

import pytest

from ctdash.cli import main


@pytest.fixture
def printed(capsys):
    """What a command that succeeds prints."""

    def run(*argv):
        status = main([str(argument) for argument in argv])
        out, err = capsys.readouterr()
        assert (status, err) == (0, "")
        return out

    return run


@pytest.fixture
def analyzed(printed):
    def run(*argv):
        return json.loads(printed("analyze", *argv, "--json"), parse_constant=pytest.fail)

    return run


@pytest.fixture
def refusal(capsys):
    """The one line that a command prints about bad input."""

    def run(*argv):
        status = main([str(argument) for argument in argv])
        out, err = capsys.readouterr()
        assert (status, err.count("\n")) == (2, 1)
        assert all(line.startswith("Read as") for line in out.splitlines())
        return err

    return run


@pytest.fixture
def matrix_file(tmp_path):
    def write(content):
        text = content if isinstance(content, str) else "\n".join(",".join(map(str, row)) for row in content)
        path = tmp_path / "matrix.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return write
