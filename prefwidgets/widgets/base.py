"""The kernel's end of a widget: it serves a view's requests (`shared/connection.js` sends them)."""

import asyncio
import logging
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from inspect import getfullargspec
from secrets import token_hex
from typing import Any, TypeVar

import anywidget

from prefwidgets.words import Unclear, settled

Json = dict[str, Any]
Reply = tuple[Json, list[bytes]]
ServedT = TypeVar("ServedT", bound="Served")
log = logging.getLogger(__name__)

_QUOTED = re.compile(r"(?<!\w)'[^']*'|“[^”]*”")
_PYTHON = re.compile(r"\b[a-z_]+=|\b[a-z_]+\(|`")


def in_words(error: BaseException) -> str:
    """An error or a warning for someone at a widget, who has no arguments to pass."""
    if isinstance(error, KeyboardInterrupt):
        return "The kernel was interrupted before this was done."
    if not isinstance(error, ValueError | OSError | Warning):
        return f"{type(error).__name__}: {error}"
    return without_python(error.question if isinstance(error, Unclear) else str(error))


def without_python(message: str) -> str:
    """The message without its advice for programmers. The first clause is the cause, and stays."""
    kept: list[str] = []
    for sentence in re.split(r"(?<=[.?]) (?=[A-Z])", message):
        first, *others = re.split(r", (?=or |unless |as in )", sentence)
        if not (kept and _names_python(first)):
            words = ", ".join([first, *(each for each in others if not _names_python(each))])
            kept.append(words if words == sentence else f"{words.removesuffix('.')}.")
    return " ".join(kept)


def _names_python(clause: str) -> bool:
    return bool(_PYTHON.search(_QUOTED.sub("", clause)))


@dataclass(frozen=True)
class File:
    """A file on its way to or from the browser."""

    name: str
    content: bytes


class Served(anywidget.AnyWidget):
    """A widget whose method `on_<name>` answers the browser's `kernel.call("<name>", arguments)`.

    A method returns plain JSON values or a `File`. What it raises or warns of shows in the widget.
    If it takes `**answers` and raises `Unclear`, the person picks an option, and it runs again.
    """

    _requests: frozenset[str] | None = None
    """The only names that are served, where the person at the browser is not the study's owner."""

    def __init__(self) -> None:
        super().__init__()
        self._loop: asyncio.AbstractEventLoop | None = None
        with suppress(RuntimeError):  # outside a kernel there is no loop
            self._loop = asyncio.get_running_loop()
        self._replies: dict[str, dict[int, Reply]] = {}
        """For each view, by number, the replies that it may not have received."""
        self._answers: dict[str, list[tuple[str, Json]]] = {}
        """By the id of the open question, the request that each of its options would make."""
        self._version = 0
        """Goes with every message, so that a view knows when to redraw even if one was lost."""
        self._is_output = False
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        """What a reader with no kernel sees."""
        return f"<{type(self).__name__}: run this notebook to use it>"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        self._is_output = True
        self.open()  # in case it was freed, and a variable still held it
        return super()._repr_mimebundle_(**kwargs)

    def close(self) -> None:
        super().close()
        with suppress(AttributeError):
            del self._repr_mimebundle_  # ipywidgets blanks it, so that it would never show again

    def _say(self, message: Json, attached: list[bytes] | None = None) -> None:
        self.send(message | {"version": self._version}, attached)

    def _receive(self, _: object, message: Json, buffers: list[bytes]) -> None:
        # JupyterLab delivers messages on a thread of their own, even while a cell is changing the
        # study. Queueing them on the cells' loop makes the two take turns.
        if self._loop:
            self._loop.call_soon_threadsafe(self._handle, message, buffers)
        else:
            self._handle(message, buffers)

    def _handle(self, message: Json, buffers: list[bytes]) -> None:
        view = message["view"]
        if "ping" in message:
            self._say(message)
        elif "left" in message:
            self._replies.pop(view, None)
            if self._is_output and not self._replies:  # one inside a box is the box's to close
                self.close()
        else:
            replies, number = self._replies.get(view, {}), message["number"]
            # A request that overtook a lost one is dropped: the view sends both again, in order.
            if number == max(replies, default=message["oldest"] - 1) + 1:
                replies = {n: reply for n, reply in replies.items() if n >= message["oldest"]}
                arguments = message["arguments"]
                file = {"file": File(arguments["file"], bytes(buffers[0]))} if buffers else {}
                replies[number] = self._serve(message["name"], arguments | file)
                self._replies[view] = replies
            if number in replies:
                (reply, attached), address = replies[number], {"view": view, "number": number}
                try:
                    self._say(reply | address, attached)
                except (TypeError, ValueError) as error:  # it is not JSON, but the view must hear
                    self._say({"error": in_words(error), "warnings": []} | address)

    def _serve(self, name: str, arguments: Json) -> Reply:
        attached = []
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            try:
                if name == "settle":
                    if arguments["question"] not in self._answers:
                        raise ValueError("A later question has replaced that one. Try again.")
                    name, arguments = self._answers.pop(arguments["question"])[arguments["option"]]
                if self._requests and name not in self._requests:
                    raise ValueError("That cannot be done from this page.")
                method = getattr(self, f"on_{name}")
                reply: Json = {"result": method(**arguments)}
                if isinstance(file := reply["result"], File):
                    reply["result"], attached = file.name, [file.content]
            except (Exception, KeyboardInterrupt) as error:
                log.debug("%s failed", name, exc_info=True)
                reply = {"error": self._reworded(in_words(error))}
                if isinstance(error, Unclear) and error.options and getfullargspec(method).varkw:
                    reply |= {"question": token_hex(4), "options": [*dict(error.options)]}
                    again = [(name, settled(arguments, answer)) for _, answer in error.options]
                    self._answers = {reply["question"]: again}
        said = [without_python(str(w.message)) for w in caught if w.category is UserWarning]
        return reply | {"warnings": [*map(self._reworded, said)]}, attached

    def _reworded(self, message: str) -> str:
        """A message, with things called what this widget calls them."""
        return message


class _Unlinked(anywidget.AnyWidget):
    def __init__(self) -> None:
        """Opens no comm to a browser. marimo allows one only while a cell is running."""


def relayed(kind: type[ServedT], send: Callable[..., None], *given: Any, **more: Any) -> ServedT:
    """A widget whose messages another widget, or a server, carries. They get them by `send`."""
    return type(kind.__name__, (kind, _Unlinked), {"send": staticmethod(send)})(*given, **more)
