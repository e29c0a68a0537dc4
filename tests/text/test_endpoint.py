import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from unittest.mock import Mock

import pytest

from prefwidgets.text import Endpoint, extract

QUESTIONS = {"fever": "Does the patient have a fever?", "cough": "Does the patient have a cough?"}
FEVER, COUGH = QUESTIONS.values()
KEY = "sk-made-up-for-this-test"
SILENCE = (0, "")


def chat(content, ending="stop", tokens=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": ending}
    return 200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": tokens}})


ANSWERS = json.dumps({FEVER: True, COUGH: False})
GOOD = chat(ANSWERS)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], request))
        status, body = self.server.replies.pop(0) if self.server.replies else GOOD
        if not status:
            self.server.done.wait()
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    monkeypatch.setattr("prefwidgets.text.endpoint.time", Mock(sleep=(pauses := []).append))
    return pauses


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.replies, server.done = [], [], Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.done.set()
        server.shutdown()


def test_a_request_and_its_reply(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    labels = extract(["I am hot"], QUESTIONS, Endpoint(server.url + "/", "small"))
    assert labels.table.loc[0].tolist() == [True, False]
    [(path, authorization, request)] = server.seen
    assert (path, request["model"]) == ("/v1/chat/completions", "small")
    assert request["messages"][-1] == {"role": "user", "content": "I am hot"}
    assert authorization is None  # a key is sent only where it was named


def test_a_busy_server_is_tried_again(server):
    server.replies = [(429, ""), (503, "")]
    assert Endpoint(server.url, "m").answer("a", [FEVER]) == [1]
    assert len(server.seen) == 3


def test_a_rate_limit_is_waited_out(server, pauses):
    server.replies = [(429, "")] * 6
    assert Endpoint(server.url, "m").answer("a", [FEVER]) == [1]
    assert sum(pauses) > 60


def test_a_model_that_allows_no_temperature(server):
    server.replies = [(400, "Unsupported value: 'temperature' does not support 0 with this model.")]
    assert extract(["a", "b"], QUESTIONS, Endpoint(server.url, "m")).table["fever"].all()
    assert ["temperature" in request for *_, request in server.seen] == [True, False, False]


def test_a_fault_of_the_request_stops_at_the_first_text(server):
    server.replies = [(400, "Unknown parameter: response_format")] * 9
    with pytest.warns(UserWarning, match="3 of 3 .* Unknown parameter"):
        extract(["a", "b", "c"], QUESTIONS, Endpoint(server.url, "m"))
    assert [request["messages"][-1]["content"] for *_, request in server.seen] == ["a", "Hello."]


def test_a_text_that_the_server_cut_is_reported_and_not_cached(server):
    texts, model = ["word " * 3000], Endpoint(server.url, "m")
    server.replies = [chat(ANSWERS, tokens=2048)] * 2
    with pytest.warns(UserWarning, match="cut it to 2048 tokens"):
        assert extract(texts, QUESTIONS, model).table.isna().all(axis=None)
    server.replies = [chat(ANSWERS, tokens=3050), chat(ANSWERS, tokens=3054)]
    assert extract(texts, QUESTIONS, model).table["fever"].all()
    assert not server.replies


def test_json_in_a_code_fence_is_read(server):
    server.replies = [chat(f"Here you are:\n```json\n{ANSWERS}\n```")]
    assert Endpoint(server.url, "m").answer("a", [FEVER, COUGH]) == [1, 0]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (chat(None, refusal="I cannot help."), "refused: I cannot help"),
        (chat("Sorry, I would rather not."), "would rather not"),
        (chat(None, "content_filter"), "content filter"),
        (chat('{"Does', "length"), "cut off"),
        ((429, '{"error": {"code": "insufficient_quota"}}'), "insufficient_quota"),
    ],
)
def test_the_cause_of_a_blank_is_named(server, reply, cause):
    server.replies = [reply]
    with pytest.warns(UserWarning, match=cause):
        extract(["a"], QUESTIONS, Endpoint(server.url, "m"))


@pytest.mark.parametrize(
    "reply",
    [
        chat("No."),
        chat(None),
        chat("[false, false]"),
        chat(json.dumps({FEVER: "unsure", COUGH: 0})),
        (200, "<html>"),
        (200, '{"choices": []}'),
        (400, "too long"),
    ],
)
def test_an_invalid_reply_is_blank_and_the_rest_go_on(server, reply):
    server.replies = [reply]
    with pytest.warns(UserWarning, match="1 of 2"):
        labels = extract(["a", "b"], QUESTIONS, Endpoint(server.url, "m"))
    assert labels.table.isna().sum(axis=1).tolist() == [2, 0]


@pytest.mark.parametrize("reply", [SILENCE, (401, ""), (404, ""), (307, "")])
def test_an_unusable_server_is_not_sent_the_other_texts(server, reply):
    server.replies = [reply]
    with pytest.warns(UserWarning, match="3 of 3"):
        labels = extract(
            ["a", "b", "c"], QUESTIONS, Endpoint(server.url, "m", timeout=1, retries=0)
        )
    assert labels.table.isna().all(axis=None)
    assert len(server.seen) <= 1


@pytest.mark.parametrize("status", [400, 401])
def test_the_key_goes_to_the_server_and_nowhere_else(server, status, monkeypatch, capsys):
    monkeypatch.setenv("LAB_KEY", KEY)
    server.replies = [(status, f"Bad key {KEY}")]
    endpoint = Endpoint(server.url, "m", key_variable="LAB_KEY")
    with pytest.warns(UserWarning, match=str(status)) as caught:
        labels = extract(["a", "b"], QUESTIONS, endpoint, cache="cache")
    assert server.seen[0][1] == f"Bearer {KEY}"
    shown = [endpoint, labels, labels.failures, caught[0].message, capsys.readouterr()]
    assert KEY not in repr([*shown, Path("cache").read_bytes()])


@pytest.mark.parametrize(
    ("address", "variable"),
    [("http://{}", KEY), (f"http://me:{KEY}@{{}}", None), (f"http://{{}}?key={KEY}", None)],
)
def test_a_misplaced_key_is_refused_and_not_repeated(server, address, variable):
    with pytest.raises(ValueError, match="key_variable") as caught:
        Endpoint(address.format(server.url.removeprefix("http://")), "m", key_variable=variable)
    assert KEY not in str(caught.value)


def test_a_proxy_does_not_see_texts_for_a_local_server(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    Endpoint(server.url, "m").answer("a", [FEVER])
    assert server.seen[0][0] == "/v1/chat/completions"  # a proxy is given the whole address


@pytest.mark.parametrize(("variable", "sent"), [(None, None), ("LAB_KEY", f"Bearer {KEY}")])
def test_a_password_in_netrc_is_not_sent(server, monkeypatch, variable, sent):
    Path("netrc").write_text("default login me password made-up")
    for name, value in {"NETRC": "netrc", "LAB_KEY": KEY, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("prefwidgets.text.endpoint.THIS_MACHINE", ())  # as for a hosted server
    Endpoint(server.url, "m", key_variable=variable).answer("a", [FEVER])
    assert server.seen[0][1] == sent


@pytest.mark.skipif("PREFWIDGETS_ENDPOINT" not in os.environ, reason="needs a running server")
def test_a_real_server_answers_every_question():
    endpoint = Endpoint(os.environ["PREFWIDGETS_ENDPOINT"], "local")
    labels = extract(["I have a high fever.", 'Please "renew" my tablets ☺'], QUESTIONS, endpoint)
    assert labels.table.notna().all(axis=None)


@pytest.mark.skipif("PREFWIDGETS_ENDPOINT" not in os.environ, reason="needs a running server")
def test_a_real_server_reads_a_long_text_whole_or_says_that_it_cannot():
    """The server's context has to be 2,048 tokens."""
    texts = {"too long": "I cough. " * 2000, "long": "I have a terrible headache. " * 80}
    with pytest.warns(UserWarning, match="1 of 2 .*context"):
        labels = extract(texts, QUESTIONS, Endpoint(os.environ["PREFWIDGETS_ENDPOINT"], "local"))
    assert labels.table.notna().all(axis=1).tolist() == [False, True]


DRAFT = f"```json\n{json.dumps({FEVER: False, COUGH: True})}\n```"


@pytest.mark.parametrize(
    "content",
    [
        f"<think>Perhaps {DRAFT}. No.</think>\n{ANSWERS}",
        f"Perhaps {DRAFT}</think>{ANSWERS}",
        [{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": ANSWERS}],
    ],
)
def test_a_reply_is_what_follows_the_reasoning(server, content):
    server.replies.append(chat(content))
    assert Endpoint(server.url, "m").answer("A fever.", [FEVER, COUGH]) == [1, 0]
