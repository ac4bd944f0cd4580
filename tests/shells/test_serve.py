import gzip
import json
import signal
import socket
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

import symbn
from benchmarks import generated
from symbn import limits
from symbn.formats.saving import model_bytes
from symbn.shells import sources
from symbn.shells.cli import main
from symbn.shells.web import jobs

BURGLARY = sources.example("burglary").text


def job(name, **page):
    return json.loads(jobs.run(jobs.Request(name, json.dumps({"text": BURGLARY} | page).encode()), 60).body)


def connect(server):
    return closing(HTTPConnection(urlsplit(server.address).netloc, timeout=60))


def credentials(server):
    return {"Authorization": f"Bearer {server.address.partition('?token=')[2]}"}


def fetch(server, path, body=None, headers={}):  # noqa: B006
    with connect(server) as connection:
        connection.request("GET" if body is None else "POST", path, body, credentials(server) | headers)
        response = connection.getresponse()
        response.body = response.read()
        return response


def eventually(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("it never happened")


def start_computing(server, connection, heavy):
    """Send the heavy question, and return the worker that is at work on it."""
    children = psutil.Process(server.pid).children
    before = {child: child.cpu_times().user for child in children()}
    body = json.dumps({"text": heavy[0], "question": heavy[1], "working": False})
    connection.request("POST", "/do/answer", body, credentials(server))
    # Well past what a worker spends on starting.
    return eventually(lambda: next((c for c in children() if c.cpu_times().user > before.get(c, 0) + 2), None))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def server(serving):
    with serving() as running:
        yield running


def test_posteriors_follow_the_evidence_and_the_slider():
    assert job("posteriors", observed={"J": "T", "M": "T"})["decimals"][:2] == ["0.284", "0.716"]
    assert job("posteriors", entry="P(B = T)", value="0.25")["decimals"][:2] == ["0.250", "0.750"]


@pytest.mark.parametrize("x", [0.001, 0.3, 1])
@pytest.mark.parametrize("entry", ["P(G = g2 | I = i1, D = d0)", "P(I = i0)", "P(S = s1 | I = i0)"])
def test_the_curve_is_the_answer_at_each_point(entry, x):
    student, clause = sources.example("student").text, "with P(D = d0) = 0.9"
    top0, top1, bottom0, bottom1 = job("curve", text=student, question=f"P(I | L = l1) {clause}", entry=entry)["ends"]
    exact = symbn.load("student").ask(f"P(i0 | L = l1) {clause}, {entry} = {x}").value
    assert ((1 - x) * top0 + x * top1) / ((1 - x) * bottom0 + x * bottom1) == pytest.approx(float(exact))


def test_the_curve_has_no_value_where_the_evidence_is_impossible():
    top0, top1, bottom0, bottom1 = job("curve", question="P(J | A, B)", entry="P(B = T)")["ends"]
    assert (top0, bottom0, top1 / bottom1) == (0, 0, pytest.approx(0.9))


def test_an_effect_that_is_not_identified_has_no_curve():
    text = "hidden U; P(U) = 0.5; P(X | U) = 0.9; P(X | ¬U) = 0.2; P(Y | X, U) = noisy-or(0.5, 0.3)"
    state = {"text": text, "question": "P(y | do(x))", "entry": "P(U = T)"}
    with pytest.raises(symbn.NotIdentifiedError):
        jobs.run(jobs.Request("curve", json.dumps(state).encode()), 9)


def test_a_question_about_the_graph_ignores_the_slider():
    assert job("answer", question="B _|_ E", entry="P(B = T)", value="0.25") == job("answer", question="B _|_ E")


@pytest.mark.parametrize("body", [b"", b"[]", b'{"text": 1}', b'{"path": "x"}', b"[" * 100_000], ids=len)
def test_a_malformed_request_is_an_error(body):
    with pytest.raises(symbn.SymbnError, match="not a state"):
        jobs.run(jobs.Request("network", body), 60)


def test_an_upload_is_read_from_its_bytes_alone(server, tmp_path):
    (tmp_path / "private.bn").write_text("P(Private) = 1")
    assert json.loads(fetch(server, f"/do/open?name={tmp_path}/private.bn", b"# mine").body)["text"] == "# mine"
    bif = gzip.compress(model_bytes(symbn.load("asia").model, "bif")[0])
    opened = json.loads(fetch(server, "/do/open?name=a.bif.gz", bif).body)
    assert symbn.parse(opened["text"]).ask("P(dysp)").value == symbn.load("asia").ask("P(dysp)").value
    reply = fetch(server, "/do/network", json.dumps({"text": str(tmp_path / "private.bn")}))
    assert "error" in json.loads(reply.body)


def test_only_the_pages_own_files_are_sent(server):
    assert "default-src 'none'" in fetch(server, "/").headers["content-security-policy"]
    assert [fetch(server, path).status for path in ("/page.js", "/jobs.py", "/..%2Fcli.py")] == [200, 404, 404]


@pytest.mark.parametrize("wrong", ["", "Bearer ", "Bearer null", "Bearer é", f"Bearer {'0' * 48}"])
def test_the_file_and_the_jobs_need_the_token(server, wrong):
    for path, body in [("/start.json", None), ("/do/network", json.dumps({"text": BURGLARY}))]:
        assert fetch(server, path, body).status == 200
        refusal = fetch(server, path, body, {"Authorization": wrong})
        assert (refusal.status, b"Open the address" in refusal.body) == (403, True)


@pytest.mark.integration
def test_the_browser_is_given_a_private_file_and_not_the_token(serving, server, tmp_path):
    browser, given = tmp_path / "browser", tmp_path / "browser.arguments"
    browser.write_text('#!/bin/sh\necho "$@" > "$0.arguments"')
    browser.chmod(0o700)
    with serving(browser=browser) as other:
        uri = eventually(lambda: given.exists() and given.read_text().strip())
        opener = Path(uri.removeprefix("file://"))
        assert other.address in opener.read_text()
        assert opener.parent.stat().st_mode & 0o077 == 0
        assert credentials(other) != credentials(server)
    assert not opener.parent.exists()


def test_it_listens_on_loopback_only(server):
    listening = [c.laddr.ip for c in psutil.Process(server.pid).net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == ["127.0.0.1"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Host": "example.test", "Origin": "http://example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, headers):
    assert fetch(server, "/start.json", None, headers).status == 403
    assert fetch(server, "/do/network", "{}", headers).status == 403


@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_past_the_limit_is_refused(server, chunked):
    chunks = [bytes(2**20)] * (limits.REQUEST_BYTES // 2**20) + [b"."]
    assert fetch(server, "/do/open", iter(chunks) if chunked else b"".join(chunks)).status == 413


@pytest.mark.integration
def test_a_heavy_question_holds_up_no_other_and_ends_when_cancelled(server, heavy):
    with connect(server) as connection:
        worker = start_computing(server, connection, heavy)
        assert b"0.999" in fetch(server, "/do/posteriors", json.dumps({"text": BURGLARY})).body
        assert not has_ended(worker)
    eventually(lambda: has_ended(worker))


@pytest.mark.integration
def test_the_time_limit(serving):
    with serving("--seconds", "1") as server:
        page = json.dumps({"text": generated.chain(200_000), "question": "P(X0)"})
        assert b"time limit of 1 second" in fetch(server, "/do/answer", page).body


@pytest.mark.integration
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_workers_end_with_the_server(serving, heavy, name):
    with serving() as server, connect(server) as connection:
        start_computing(server, connection, heavy)
        children = psutil.Process(server.pid).children()
        server.send_signal(getattr(signal, name))
        eventually(lambda: all(map(has_ended, children)))
        assert name == "SIGKILL" or (server.wait(), server.stderr.read()) == (0, "")


def test_a_busy_port_is_a_clear_error(capfd):
    pytest.importorskip("starlette")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--no-browser", "--port", str(taken.getsockname()[1])]) == 1
    assert "it is in use" in capfd.readouterr().err


def test_a_missing_extra_says_how_to_install_it(monkeypatch, capfd):
    monkeypatch.setattr("symbn.shells.commands.serve.find_spec", lambda name: None)
    assert main(["serve"]) == 1
    assert 'pip install ".[web]"' in capfd.readouterr().err
