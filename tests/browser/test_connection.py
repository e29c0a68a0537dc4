"""A widget is never silently stuck: it recovers, or says what was not saved and what to do."""

import select
import socket
import socketserver
from contextlib import contextmanager, suppress
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

STUDY = """
import prefwidgets as pw
study = pw.PreferenceStudy({{"{0}": (0, 1)}}, path="{0}.jsonl", seed=0)
pw.ChoiceWidget(study)
"""


class Relay(socketserver.ThreadingTCPServer):
    """Stands on loopback between the browser and JupyterLab, and can lose what either one sends."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.losing = port, {}  # by connection, what it loses

    def finish_request(self, browser, _):
        with socket.create_connection(("127.0.0.1", self.port)) as server, suppress(OSError):
            self.losing[browser] = None
            routes = {browser: ("requests", server), server: ("replies", browser)}
            while True:
                for source in select.select(routes, [], [])[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    kind, target = routes[source]
                    if kind != self.losing[browser]:
                        target.sendall(data)

    @contextmanager
    def failing(self, kind):
        """The open connections lose their "requests" or their "replies", and are then dropped."""
        self.losing.update(dict.fromkeys([*self.losing], kind))
        try:
            yield
        finally:
            for connection in [*self.losing]:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)


@pytest.fixture(scope="module")
def relay(lab):
    with Relay(urlsplit(lab.url).port) as relay:
        Thread(target=relay.serve_forever, daemon=True).start()
        yield relay
        relay.shutdown()


@pytest.fixture(scope="module")
def shared_notebook(lab, relay):
    with lab.notebook(through=f"http://127.0.0.1:{relay.server_address[1]}/") as notebook:
        yield notebook


def ready(notebook, name):
    widget = notebook.run(STUDY.format(name))
    expect(widget.locator(".pw-asking")).to_have_attribute("data-ready", "true")
    return widget


@pytest.mark.parametrize("lost", ["requests", "replies"])
def test_answers_given_while_the_connection_fails_count_once_when_it_is_back(notebook, relay, lost):
    widget = ready(notebook, lost)
    first = widget.locator(".pw-cards").text_content()
    with relay.failing(lost):
        widget.locator(".pw-card").first.click()
        expect(widget.locator(".pw-cards")).not_to_have_text(first)  # with no word from the kernel
        notebook.page.keyboard.press("ArrowRight")
        expect(widget.locator(".pw-notice")).to_contain_text(
            "Your last 2 changes are not saved yet"
        )
        expect(widget.get_by_text("Saved in")).to_be_hidden()
        expect(widget.locator(".pw-count")).to_have_text("0 answers")
    expect(widget.locator(".pw-count")).to_have_text("2 answers")
    expect(widget.locator(".pw-message")).to_have_count(0)
    assert notebook.value("list(pw.load(study.path).answers.choice)") == ["left", "right"]


def test_undo_and_redo_keys_count_before_the_kernel_has_replied(notebook):
    widget = ready(notebook, "hasty")
    notebook.start("import os, time\nwhile not os.path.exists('pressed'): time.sleep(0.1)")
    notebook.page.wait_for_timeout(300)
    widget.locator(".pw-card").first.click()
    for key in "ur":
        notebook.page.keyboard.press(key)
    (notebook.folder / "pressed").touch()
    expect(widget.locator(".pw-note")).to_contain_text("Restored the answer")
    expect(widget.locator(".pw-count")).to_have_text("1 answer")


def test_a_busy_kernel_is_named_and_waited_for(notebook):
    widget = ready(notebook, "busy")
    notebook.start("import os, time\nwhile not os.path.exists('done'): time.sleep(0.1)")
    notebook.page.wait_for_timeout(300)
    widget.locator(".pw-card").first.click()
    expect(widget.locator(".pw-notice")).to_contain_text("not saved yet. The kernel is busy")
    (notebook.folder / "done").touch()
    expect(widget.locator(".pw-count")).to_have_text("1 answer")
    expect(widget.locator(".pw-message")).to_have_count(0)


def test_after_a_restart_it_says_what_was_not_saved_and_its_advice_works(notebook):
    widget = ready(notebook, "restarted")
    widget.locator(".pw-card").first.click()
    expect(widget.locator(".pw-count")).to_have_text("1 answer")
    notebook.restart(clear=False)
    expect(widget.get_by_role("alert")).to_contain_text("Run the cells again")
    widget.locator(".pw-card").first.click()
    expect(widget.get_by_role("alert")).to_contain_text("Your last change is not saved.")
    notebook.rerun()
    expect(widget.get_by_role("alert")).to_have_count(0)
    expect(widget.locator(".pw-count")).to_have_text("1 answer")
