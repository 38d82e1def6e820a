import every_command
from sawtree.cli import commands


def test_the_check_of_the_wheel_runs_every_command(monkeypatch):
    assert every_command.unchecked_commands() == set()
    monkeypatch.setitem(commands.commands, "new", None)
    assert every_command.unchecked_commands() == {"new"}
