"""`symbn site`. The page's own tests also run on what it writes."""

import json
import os
import re
import shutil
import socket
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import symbn
from benchmarks import generated
from benchmarks.site import file_server
from symbn.catalogue import FORMS
from symbn.formats.loading import example_names
from symbn.formats.saving import WRITABLE
from symbn.shells import sources
from symbn.shells.cli import main
from symbn.shells.site.fetching import AT_START, ON_DEMAND
from symbn.shells.site.publishing import publish
from symbn.shells.web import jobs
from tests.test_composition import CLAUSES, NETWORKS, QUESTIONS

OLD = {"index.html": b"old", "engine-1.zip": b"1", "same.js": b"same"}
NEW = {"index.html": b"new", "engine-2.zip": b"2", "same.js": b"same"}


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_update_replaces_only_what_was_written(tmp_path):
    publish(tmp_path, OLD | {"edited.css": b"ours"})
    theirs = {"CNAME": b"example.test", "edited.css": b"theirs"}
    for name, data in theirs.items():
        (tmp_path / name).write_bytes(data)
    publish(tmp_path, NEW)
    assert held(tmp_path) == NEW | theirs | {"symbn-site.json": (tmp_path / "symbn-site.json").read_bytes()}


@pytest.mark.parametrize("name", ["index.html", "engine-2.zip", "symbn-site.json"])
def test_a_file_in_the_way_stops_everything(tmp_path, name):
    publish(tmp_path, OLD)
    (tmp_path / name).write_text("mine")
    before = held(tmp_path)
    with pytest.raises(symbn.SymbnError, match="is in the way"):
        publish(tmp_path, NEW)
    assert held(tmp_path) == before


@pytest.mark.parametrize(("method", "calls"), [("write_bytes", 4), ("replace", 8)])
def test_a_failure_at_any_step_leaves_the_old_site(tmp_path, monkeypatch, method, calls):
    publish(tmp_path, OLD)
    before, real = held(tmp_path), getattr(Path, method)
    for step in range(calls):
        steps = iter(range(100))

        def failing(*arguments, step=step, steps=steps):
            if next(steps) == step:
                raise OSError("full")
            return real(*arguments)

        monkeypatch.setattr(Path, method, failing)
        with pytest.raises(OSError, match="full"):
            publish(tmp_path, NEW)
        assert held(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["a.bn", "burglary"], "Name the folder first"),
        (["out", "wrong.bn"], "wrong.bn"),
        (["out", "a.bn", "a.txt"], "two networks would be listed as a"),
        (["out", "a.bn"], "needs npm, which is not on PATH"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(tmp_path, monkeypatch, capfd, arguments, said):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("symbn.shells.site.fetching.user_cache_path", lambda *_, **__: tmp_path / "cache")
    for name, text in {"a.bn": "P(A) = 0.1", "a.txt": "P(A) = 0.2", "wrong.bn": "P(A) = 2"}.items():
        Path(name).write_text(text)
    assert main(["site", *arguments]) == 1
    assert said in capfd.readouterr().err
    assert not Path("out").exists()


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for npm is a shell script")
def test_a_failed_fetch_is_reported_and_not_cached(tmp_path, monkeypatch, capfd):
    (npm := tmp_path / "npm").write_text("#!/bin/sh\necho no network >&2; exit 1")
    npm.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("symbn.shells.site.fetching.user_cache_path", lambda *_, **__: tmp_path / "cache")
    assert main(["site", str(tmp_path / "out")]) == 1
    assert re.search(r"cannot fetch pyodide\S+ with npm.*no network", capfd.readouterr().err, re.DOTALL)
    assert list((tmp_path / "cache").iterdir()) == []


def test_the_site_has_a_version_that_symbn_allows_of_each_library_that_the_page_can_need():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for need in map(Requirement, project["dependencies"] + project["optional-dependencies"]["pdf"]):
        if need.name not in ("gmpy2", "prompt-toolkit"):
            assert (AT_START | ON_DEMAND)[need.name.replace("-", "_")] in need.specifier


# In a browser


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


def shows(page, text, where="#answer"):
    page.locator(where, has_text=text).wait_for()


def sent(page, job, state):
    send = """async ([job, body]) => {
        const reply = await new (await import("./requests.js")).Lane().send(job, body);
        return JSON.stringify(reply.blob ? await reply.blob.text() : reply);
    }"""
    return page.evaluate(send, [job, json.dumps(state)])


def ask(page, question):
    page.fill("#question", question)
    page.press("#question", "Enter")


@pytest.mark.integration
def test_a_class_site_opens_on_its_network_before_the_engine_and_is_the_same_each_time(site, page, tmp_path):
    (file := tmp_path / "week 3.bn").write_text("P(Ill) = 0.125\nP(Test | Ill) = 0.75\nP(Test | ~Ill) = 0.25")
    folder = tmp_path / "out"
    assert main(["site", str(folder), str(file), "asia"]) == 0
    ours, plain = held(folder), held(site.folder)
    assert {name for name in ours if ours[name] != plain.get(name)} == {"start.json", "symbn-site.json"}
    page.route("**/*.bin", lambda route: None)
    with file_server(folder) as server:
        page.goto(server.address)
        shows(page, "Fetching the engine", "#loading")
        shows(page, "0.3", "#answer .result")
        shows(page, "Ill", "#picture:has-text('0.')")
        shows(page, "0.125", "#table")
        assert [each.get_attribute("value") for each in page.locator("#example option").all()[1:3]] == [
            "week 3",
            "asia",
        ]


@pytest.mark.integration
def test_libraries_come_when_needed_and_a_failed_download_is_tried_again(site, page):
    fetched = []
    page.on("request", lambda request: fetched.extend(re.findall(r"flint|sympy|typst", request.url)))
    page.route("**/*.bin", lambda route: route.abort())
    page.goto(site.address)
    shows(page, "0.284172")
    ask(page, "P(b | m)")
    shows(page, "the engine could not be fetched")
    page.unroute("**/*.bin")
    ask(page, "P(b | j)")
    shows(page, "0.0162837")
    assert fetched == []
    page.route("**/python_flint*", lambda route: route.fulfill(body="cut short"), times=1)
    ask(page, "P(b | m) with P(B) = p")
    shows(page, "flint could not be fetched")
    ask(page, "P(b | j) with P(B) = p")
    shows(page, "7976757")
    assert fetched == ["flint", "flint"]
    assert page.locator("#loading").is_hidden()


@pytest.mark.integration
def test_cancel_ends_the_worker(site, page, heavy):
    page.goto(site.address)
    page.fill("#text", heavy[0])
    ask(page, "P(x2)")
    shows(page, "0.425")
    first, *_ = page.workers  # A job goes to the first worker that is idle.
    page.wait_for_timeout(1000)
    ask(page, heavy[1])
    page.wait_for_timeout(1000)
    with first.expect_event("close", timeout=12_000):
        page.click("#answer-busy button")
    shows(page, "Cancelled")
    ask(page, "P(x1)")
    shows(page, "0.45")


@pytest.mark.integration
def test_the_time_limit(site, page):
    start = json.loads((site.folder / "start.json").read_text())
    start["engine"]["seconds"] = 1
    page.route("**/start.json", lambda route: route.fulfill(json=start))
    page.goto(site.address)
    assert "time limit of 1 second" in sent(page, "answer", {"text": generated.chain(200_000), "question": "P(X0)"})


def every_kind_of_job():
    for form in FORMS:
        name = "umbrella" if "Umbrella" in form.example or form.home.package == "decisions" else "burglary"
        yield "answer", {"text": sources.example(name).text, "question": form.example}
    for question in QUESTIONS:
        yield (
            "answer",
            {"text": NETWORKS["decisions" if re.search("EU|VPI", question) else "numbers"], "question": question},
        )
    for clause in CLAUSES:
        yield "answer", {"text": NETWORKS["numbers"], "question": f"P(A | C) {clause}"}
    for name in example_names():  # Among them are facts, rules, joint tables and time.
        state = {"text": sources.example(name).text}
        yield "network", state
        for question in json.loads(here("network", state))["questions"]:
            yield "answer", state | {"question": question}
    for question in "P(Rain[inf])", "P(Rain[300] | Umbrella[1])":
        yield "answer", {"text": sources.example("umbrella_world").text, "question": question}
    state = {"text": sources.example("burglary").text, "question": "P(B | J, M)"}
    yield "mark", state | {"script": "P(b | j) = P(j | b) P(b) / P(j)\n= 0.849 * 0.001 / 0.0521\n= 0.163"}
    yield "curve", state | {"entry": "P(B = T)"}
    yield from [("posteriors", state), ("latex", state), ("pdf", state)]
    yield from (("convert", state | {"format": format}) for format in WRITABLE)


def here(job, state):
    return jobs.reply_to(jobs.Request(job, json.dumps(state).encode()), 60, "").body


@pytest.mark.integration
def test_pyodide_gives_the_same_replies(site, page, monkeypatch):
    monkeypatch.setattr("symbn.document.html.can_draw", lambda chart: False)
    page.goto(site.address)

    def comparable(reply):
        return re.sub("A chart is left out[^<]*", "", json.dumps(json.loads(reply, parse_int=float), indent=0)).split(
            "><"
        )

    for job, state in every_kind_of_job():
        theirs = sent(page, job, state)
        if job == "pdf":
            assert theirs.startswith('"%PDF') and "%%EOF" in theirs
        else:
            assert "error" not in json.loads(theirs), (job, state)
            assert comparable(theirs) == comparable(here(job, state)), (job, state)


@pytest.mark.integration
def test_in_firefox(address, tmp_path):
    """Playwright cannot drive a stock Firefox, but Marionette, its own protocol, is only JSON after a length."""
    if (firefox := shutil.which("firefox-esr") or shutil.which("firefox")) is None:
        pytest.skip("there is no Firefox on PATH")
    (tmp_path / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [firefox, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            port = next(found[1] for line in process.stdout if (found := re.search(r"Listening on port (\d+)", line)))
            with socket.create_connection(("127.0.0.1", int(port)), 120) as link, link.makefile("rb") as replies:

                def receive():
                    return json.loads(replies.read(int(b"".join(iter(lambda: replies.read(1) or b":", b":")))))

                def call(name, **parameters):
                    message = json.dumps([0, 1, f"WebDriver:{name}", parameters])
                    link.sendall(f"{len(message)}:{message}".encode())
                    *_, error, result = receive()
                    assert error is None
                    return result

                def find(path):
                    (element,) = call("FindElement", using="xpath", value=path)["value"].values()
                    return element

                receive()
                call("NewSession", timeouts={"implicit": 90_000})
                call("Navigate", url=address)
                find("//*[@id='answer'][contains(., '0.284172')]")
                for question, digits in [("P(b | j)", "0.0162837"), ("P(b | j) with P(B) = p", "7976757")]:
                    call("ElementClear", id=(box := find("//*[@id='question']")))
                    call("ElementSendKeys", id=box, text=f"{question}\ue007")
                    find(f"//*[@id='answer'][contains(., '{digits}')]")
        finally:
            process.terminate()
