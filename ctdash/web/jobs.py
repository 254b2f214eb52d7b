"""Long work in the background. A page asks for a result each time it is drawn, until it is there."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from flask import Flask, current_app, g
from flask_caching import Cache

from ctdash.model import InputError
from ctdash.web.cache import result_key
from ctdash.web.faults import APOLOGY, log_fault

R = TypeVar("R")

MOST_RUNNING = 8
# Work that is done within this time never shows a progress bar.
_SECONDS_WAITED = 0.4


@dataclass
class Running:
    key: str
    share: float = 0.0
    cancelled: bool = False
    done: threading.Event = field(default_factory=threading.Event)

    def report(self, share: float) -> None:
        if self.cancelled:
            raise _CancelledError
        self.share = share


@dataclass(frozen=True)
class Deferred:
    """A large argument, named by how to get it. It is fetched only when its job starts."""

    function: Callable[..., Any]
    arguments: tuple


class _CancelledError(Exception):
    pass


def install(server: Flask) -> None:
    server.extensions["running"] = {}


def job(name: str, function: Callable[..., R], *arguments: Any, wait: bool = True) -> R | Running:
    """`function(*arguments, progress=…)`, or how far it has come. Raises the InputError that it raised.

    A visitor has one job of each `name`: asking for another result cancels the one before.
    """
    results, running = current_app.extensions["finished"], current_app.extensions["running"]
    key, slot = result_key(function, arguments), (g.visitor, name)
    if (result := results.get(key)) is None:
        current = running.get(slot)
        is_new = current is None or current.key != key
        if is_new:
            cancel(name)
            if len(running) >= MOST_RUNNING:
                raise InputError("The server is busy with other work. Try again in a moment.")
            arguments = tuple(
                each.function(*each.arguments) if isinstance(each, Deferred) else each for each in arguments
            )
            current = running[slot] = Running(key)
            work = (current, function, arguments, results, running, slot)
            threading.Thread(target=_run, args=work, daemon=True).start()
        if g.refining or (wait and is_new):
            current.done.wait(_SECONDS_WAITED)
        if (result := results.get(key)) is None:
            g.unfinished = True
            return current
    if isinstance(result, InputError):
        raise result
    return result


def cancel(*names: str) -> bool:
    """Whether any of them was running."""
    stopped = [current_app.extensions["running"].pop((g.visitor, name), None) for name in names]
    for current in filter(None, stopped):
        current.cancelled = True
    return any(stopped)


def _run(
    current: Running,
    function: Callable[..., Any],
    arguments: tuple,
    results: Cache,
    running: dict,
    slot: tuple[str, str],
) -> None:
    try:
        results.set(current.key, function(*arguments, progress=current.report))
    except InputError as error:
        results.set(current.key, InputError(str(error)))
    except _CancelledError:
        pass
    except Exception as error:
        log_fault(error)
        results.set(current.key, InputError(APOLOGY))
    finally:
        if running.get(slot) is current:
            running.pop(slot, None)
        current.done.set()
