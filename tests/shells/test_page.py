"""The page in a real browser."""

import gzip
import json
import re
from functools import partial
from itertools import product
from pathlib import Path

import pytest

import symbn
from symbn.formats.saving import model_bytes
from symbn.working.style import NOTATIONS

pytestmark = pytest.mark.integration
playwright = pytest.importorskip("playwright.sync_api", reason="the page's tests need Playwright")
expect = playwright.expect
expect.set_options(timeout=30_000)

# What version 0.1.0 put in the browser's storage, and in a link, for one session of work.
RELEASED = json.loads(Path(__file__).with_name("page_0_1_0.json").read_text(encoding="utf-8"))
MINE = "# mine & yours\nP(Été) = 0.3\nP(Z) = 1/7"
# Long names and long fractions, as a clinical network has them.
CLINICAL = """
HYPOVOLEMIA: TRUE, FALSE; LVEDVOLUME, CVP, PCWP: LOW, NORMAL, HIGH
P(HYPOVOLEMIA) = 0.2137, 0.7863
P(LVEDVOLUME | HYPOVOLEMIA):\n  TRUE: 0.0571, 0.0913, 0.8516\n  FALSE: 0.0957, 0.8571, 0.0472
P(CVP | LVEDVOLUME):\n  LOW: 0.95, 0.04, 0.01\n  NORMAL: 0.04, 0.95, 0.01\n  HIGH: 0.01, 0.29, 0.7
P(PCWP | LVEDVOLUME):\n  LOW: 0.95, 0.04, 0.01\n  NORMAL: 0.04, 0.95, 0.01\n  HIGH: 0.01, 0.04, 0.95
"""
# Whatever scrolls, sticks out of the pane or has been shrunk past reading; and whether the result is at the top.
MISFITS = """() => {
  const pane = document.getElementById("answer"), frame = pane.getBoundingClientRect();
  const scrolls = (each) => each.clientWidth && each.scrollWidth > each.clientWidth + 1;
  const sticksOut = (each) => each.getBoundingClientRect().right > frame.right;
  const misfits = [
    ...[document.documentElement, pane, ...pane.querySelectorAll("div, p, li, figure, h2")].filter(scrolls),
    ...[...pane.querySelectorAll("math, table")].filter(sticksOut),
    ...[...pane.querySelectorAll("[style*=zoom]")].filter((each) => each.style.zoom < 0.7),
    ...[pane.querySelector(".result")].filter((each) => each.getBoundingClientRect().top > frame.top + 160),
  ];
  return misfits.map((each) => `${each.tagName} ${each.style.zoom}: ${each.textContent.slice(0, 60)}`);
}"""


# For what holds up or replaces the server. Every other test also runs on a static site.
served_only = pytest.mark.parametrize("address", ["served"], indirect=True)


@pytest.fixture
def page(browser, address):
    """On the burglary network. Any script error, breach of the policy or request to elsewhere fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 850}) as context:
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda message: faults.append(message.text))
        context.on(
            "request", lambda request: re.match("(blob:)?http://127.0.0.1:", request.url) or faults.append(request.url)
        )
        page = context.new_page()
        page.goto(address)
        expect(page.locator("#answer")).to_contain_text("0.284172")
        yield page
    assert not faults


def test_nothing_can_be_typed_that_the_start_would_replace(browser, address):
    with browser.new_context() as context:
        page, held = context.new_page(), []
        page.route("**/start.json", lambda route: held.append(route))
        with page.expect_request("**/start.json"):
            page.goto(address, wait_until="commit")
        for box in "#text", "#question", "#script", "#name":
            expect(page.locator(box)).not_to_be_editable()
        held[0].continue_()
        page.fill("#text", "P(Z) = 1/7")
        expect(page.locator("#answer")).to_contain_text("0.142857")


def node(page, name):
    return page.locator(f'#picture [data-node="{name}"]')


def ask(page, question):
    page.fill("#question", question)
    page.press("#question", "Enter")


def copied(page, button):
    page.click(button)
    expect(page.locator("#notice")).to_contain_text("copied")
    return page.evaluate("navigator.clipboard.readText()")


def choose(page, name):
    page.select_option("#mine", label=name)


def type_number(page, text):
    page.fill("#number", text)
    page.press("#number", "Enter")


def afresh(page, action):
    """Do something that asks again, and wait for the new answer."""
    page.evaluate("document.querySelector('#answer > *').id = 'earlier'")
    action()
    expect(page.locator("#earlier")).to_have_count(0)


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return Path(download.value.path()).read_bytes()


def test_names_that_look_like_html_stay_text(page):
    name, state = "<img src=x onerror=alert(1)>", "</text><b>&amp;</b><style></style>"
    page.fill("#text", f'"{name}": "{state}", ok\nP("{name}") = 0.25, 0.75\nP(__proto__) = 0.5')
    expect(page.locator("#variable")).to_contain_text(name)
    page.locator("#suggestions button").first.click()
    page.locator("#table button").first.click()
    page.locator("#picture .state").first.click()
    for part in ["picture", "table", "curve", "evidence", "answer", "mirror"]:
        expect(page.locator(f"#{part}")).to_contain_text(state)
    node(page, "__proto__").locator(".state").first.click()
    expect(node(page, "__proto__")).to_contain_text("1.00")
    ask(page, f'P("{state}{name}")')
    expect(page.locator("#answer .problem")).to_contain_text(name)
    assert page.locator("body img, body b, body style").count() == 0


@served_only
def test_a_slow_reply_never_replaces_a_newer_one(page):
    held = []
    page.route("**/do/answer", lambda route: held.append(route), times=1)
    ask(page, "P(b)")
    expect(page.locator("#answer-busy")).to_be_visible()
    ask(page, "P(e)")
    expect(page.locator("#answer")).to_contain_text("0.002")
    held[0].fulfill(json={"html": "stale"})
    node(page, "B").locator(".state").first.click()
    expect(node(page, "A")).to_contain_text("0.940")
    expect(page.locator("#answer")).not_to_contain_text("stale")


def test_a_heavy_question_leaves_the_page_alive_and_can_be_cancelled(page, heavy):
    page.fill("#text", heavy[0])
    ask(page, heavy[1])
    expect(page.locator("#answer-busy")).to_be_visible()
    expect(node(page, "X1")).to_contain_text("0.450")
    page.select_option("#variable", "X1")
    expect(page.locator("#table")).to_contain_text("X1 = T")
    page.click("#answer-busy button")
    expect(page.locator("#answer")).to_have_text("Cancelled.")
    expect(page.locator("#answer")).to_be_focused()
    ask(page, "P(x1)")
    expect(page.locator("#answer")).to_contain_text("0.45")


@served_only
def test_a_named_network_is_shown_and_then_keeps_its_edits(page, serving):
    with serving("sprinkler") as server:
        page.goto(server.address)
        expect(node(page, "W")).to_be_visible()
        page.fill("#text", "P(Mine) = 0.3")
        page.reload()
        expect(node(page, "Mine")).to_contain_text("0.300")
        page.close()


def test_opening_copying_and_downloading(page):
    asia = symbn.load("asia")
    data = gzip.compress(model_bytes(asia.model, "net")[0])
    page.set_input_files("#file", {"name": "chest.net.gz", "mimeType": "application/gzip", "buffer": data})
    expect(page.locator("#question")).to_have_value(re.compile("dysp"))
    ask(page, "P(lung | dysp)")
    assert copied(page, "#latex") == asia.derive("P(lung | dysp)").latex()
    assert downloaded(page, "#pdf").startswith(b"%PDF")
    assert downloaded(page, "#download").decode() == page.input_value("#text")
    page.select_option("#format", "bif")
    assert symbn.parse(downloaded(page, "#download").decode(), "bif").variables == asia.variables


def test_clicks_and_the_question_have_one_evidence(page):
    expect(node(page, "B")).to_have_attribute("aria-label", "B: T 0.284, F 0.716")
    widths = [float(bar.get_attribute("width")) for bar in node(page, "B").locator(".share").all()]
    assert widths[0] / sum(widths) == pytest.approx(0.284)
    page.get_by_role("button", name="M = T ×").click()
    expect(node(page, "B")).to_contain_text("0.0163")
    expect(page.locator("#answer .result")).to_contain_text("0.0162837")

    page.fill("#question", "P(not b | do(E = T)) with P(B) = 0.5")  # Typed, and not yet asked.
    node(page, "M").locator(".state").last.click()
    expect(page.locator("#question")).to_have_value("P(B = F | do(E = T), M = F) with P(B = T) = 0.5")
    exact = symbn.load("burglary").ask(page.input_value("#question"))
    expect(page.locator("#answer .result")).to_contain_text(exact.decimal)
    expect(node(page, "B")).to_contain_text(f"{float(exact):.3}")
    page.click("#forget")
    expect(page.locator("#question")).to_have_value("P(B = F | do(E = T)) with P(B = T) = 0.5")
    expect(page.locator("#picture :focus")).to_have_count(1)

    ask(page, "joint()")
    expect(node(page, "B")).to_contain_text("0.00100")
    page.focus("#enlarge")
    for key in ["Tab", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(node(page, "B")).to_contain_text("0.374")
    page.click("#follow")
    expect(page.locator("#question")).to_have_value("P(B | A = T)")

    ask(page, "P(e | b, not b)")
    expect(page.locator("#evidence")).to_contain_text("No bars")
    expect(node(page, "E")).to_have_text("E T F")


def test_the_slider_is_in_all_that_is_shown_asked_and_downloaded(page):
    answer, original = page.locator("#answer"), page.input_value("#text")
    page.get_by_title("P(B = T)").click()
    expect(page.locator("#curve strong")).to_have_text("0.2842")
    page.locator("#range").fill("0.01")
    exact = symbn.load("burglary").ask("P(B | J, M) with P(B) = 0.01")
    expect(page.locator("#curve strong")).to_have_text(f"{float(exact.value):.4}")
    expect(answer).to_contain_text(exact.decimal)
    expect(node(page, "B")).to_contain_text(f"{float(exact.value):.3f}")
    for text, reason in [("0,3", "not a number"), ("1.5", "from 0 to 1")]:
        type_number(page, text)
        expect(page.locator("#refusal")).to_contain_text(reason)
        expect(page.get_by_title("P(B = T)")).to_have_text("0.01")
    type_number(page, "1/3")
    expect(page.get_by_title("P(B = F)")).to_have_text("2/3")
    ask(page, "P(b) with P(B) = 0.125")
    expect(answer.locator(".result")).to_contain_text("0.125")
    written = original.replace("P(B) = 0.001", "P(B) = 1/3")
    assert downloaded(page, "#download").decode() == written
    page.click("#write")
    expect(page.locator("#text")).to_have_value(written)
    page.click("#undo")
    expect(page.locator("#text")).to_have_value(original)

    ask(page, "sensitivity(P(b | j, m))")
    answer.get_by_title("Vary this entry").first.click()
    first = symbn.load("burglary").ask("sensitivity(P(b | j, m)) with P(B) = 1/3").rows[0]
    expect(page.locator("#entry")).to_have_text(first["entry"])


def test_every_network_is_kept_and_every_change_can_be_undone(page):
    text = page.locator("#text")
    page.fill("#text", MINE)
    expect(page.locator("#answer .result")).to_contain_text("0.3")
    expect(page.locator("#name")).to_have_value("untitled")
    page.fill("#name", "homework")
    page.press("#name", "Enter")
    page.select_option("#example", "asia")
    page.press("#text", "Control+z")
    expect(text).to_have_value(MINE)
    page.press("#text", "Control+Shift+z")
    page.press("#text", "Space")
    page.select_option("#example", "sprinkler")
    page.reload()
    expect(page.locator("#mine option")).to_have_text(["My networks (2)", "homework", "my asia"])
    choose(page, "homework")
    page.click("#delete")
    expect(page.locator("#mine option")).to_have_text(["My networks (1)", "my asia"])
    page.click("#undo")
    expect(page.locator("#mine option")).to_have_count(3)
    expect(text).to_have_value(MINE)


def test_tabs_never_overwrite_each_other(page, address):
    (other := page.context.new_page()).goto(address)
    other.fill("#text", MINE)
    choose(page, "untitled")
    other.fill("#text", f"{MINE}\nP(Other) = 0.1")
    other.close()
    ask(page, "P(z)")
    page.fill("#text", f"{MINE}\nP(This) = 0.2")
    expect(page.locator("#name")).to_have_value("untitled 2")
    page.select_option("#example", "asia")
    page.reload()
    (later := page.context.new_page()).goto(address)
    expect(later.locator("#text")).to_have_value(re.compile("This"))
    choose(later, "untitled")
    expect(later.locator("#text")).to_have_value(re.compile("Other"))


def test_full_storage_is_a_warning_until_there_is_room(page):
    page.fill("#text", f"{MINE}\n# {'spare ' * 500}")
    page.select_option("#example", "asia")
    page.evaluate("""() => {
      for (let size = 2 ** 23, key = 0; size >= 1; )
        try { localStorage.setItem(key++, "x".repeat(size)); } catch { size /= 2; }
    }""")
    page.fill("#text", "P(Large) = 0.5")
    page.select_option("#example", "student")
    expect(page.locator("#full")).to_contain_text("no room to keep untitled 2")
    choose(page, "untitled")
    page.click("#delete")
    expect(page.locator("#full")).to_be_hidden()
    page.reload()
    choose(page, "untitled 2")
    expect(page.locator("#text")).to_have_value("P(Large) = 0.5")


def is_the_released_work(page):
    expect(page.locator("#text")).to_have_value(json.loads(RELEASED["storage"]["work"])["text"])
    expect(page.locator("#answer .result")).to_contain_text("0.133333")
    expect(page.locator("#evidence")).to_contain_text("Z = F")
    expect(page.locator("#number")).to_have_value("0.35")
    expect(page.locator("#notation")).to_have_value("cs188")


def test_work_and_links_of_version_0_1_0_open(page):
    page.evaluate("(old) => (sessionStorage.clear(), Object.assign(localStorage, old))", RELEASED["storage"])
    page.reload()
    is_the_released_work(page)
    choose(page, "burglary")
    expect(page.locator("#text")).to_have_value("# put aside\nP(Flu) = 0.1")
    page.evaluate("(hash) => (location.hash = hash)", RELEASED["link"].partition("%0AP%28Z")[0])
    expect(page.locator("#notice")).to_contain_text("cut short")
    page.evaluate("(hash) => (location.hash = hash)", RELEASED["link"])
    is_the_released_work(page)


def test_a_link_carries_everything_or_is_refused(page):
    page.fill("#text", MINE)
    ask(page, "P(not Été | Z)")
    page.select_option("#variable", "Z")
    page.get_by_title("P(Z = T)").click()
    type_number(page, "0.25")
    page.uncheck("#is-working")
    page.select_option("#notation", "cs188")
    expect(page.locator("#evidence")).to_contain_text("0.25")
    link = copied(page, "#link")
    page.select_option("#example", "asia")
    expect(page.locator("#notice")).to_be_hidden()
    page.check("#is-working")
    page.goto(link[:-1])
    expect(page.locator("#notice")).to_contain_text("cut short")
    expect(page.locator("#name")).to_have_value("asia")
    page.evaluate("localStorage.removeItem(Object.keys(localStorage).find((key) => key.includes('network:')))")
    page.goto(link)
    expect(page.locator("#answer .result")).to_contain_text("0.7")
    expect(page.locator("#evidence")).to_contain_text("Z = T ×")
    for control, value in {"text": MINE, "notation": "cs188", "variable": "Z", "number": "0.25"}.items():
        expect(page.locator(f"#{control}")).to_have_value(value)
    expect(page.locator("#is-working")).not_to_be_checked()
    expect(page.locator("#mine option")).to_have_text(["My networks (1)", "untitled"])


def test_no_answer_overflows_or_comes_after_its_working(page):
    clinical = "P(HYPOVOLEMIA = TRUE | CVP = HIGH, PCWP = HIGH)"
    cases = [(page.input_value("#text"), "P(B | J, M)"), (CLINICAL, clinical), (CLINICAL, f"sensitivity({clinical})")]
    for text, question in cases:
        page.fill("#text", text)
        afresh(page, partial(ask, page, question))
        for width, notation in product([360, 375, 1280, 1366], NOTATIONS[::-1]):
            page.set_viewport_size({"width": width, "height": 720})
            afresh(page, partial(page.select_option, "#notation", notation))
            assert page.evaluate(MISFITS) == [], (question, width, notation)
    page.set_viewport_size({"width": 360, "height": 720})
    page.select_option("#notation", "plain")
    page.select_option("#example", "fault_tree")
    ask(page, "MPE(Top)")
    expect(page.locator("#answer")).to_contain_text("arg max")
    assert page.evaluate(MISFITS) == []


def test_a_large_network_can_be_read_and_its_slider_reached(page):
    effects = "".join(f"P(Symptom{n} | Disease):\n  T: 0.7\n  F: 0.2\n" for n in range(39))
    wide = f"Wide: 1..20\nP(Wide | Disease):\n  T: {'0.05, ' * 19}0.05\n  F: {'0.05, ' * 19}0.05"
    page.fill("#text", f"P(Disease) = 0.1\n{effects}{wide}")
    page.select_option("#variable", "Symptom35")
    chosen, state = page.locator("#picture .chosen"), node(page, "Symptom35").locator(".state").first
    expect(chosen).to_have_attribute("data-node", "Symptom35")
    expect(chosen).to_be_in_viewport(ratio=1)
    assert (height := state.bounding_box()["height"]) > 13
    page.click("#zoom-in")
    assert state.bounding_box()["height"] == pytest.approx(1.25 * height, abs=0.1)
    page.click("#enlarge")
    expect(page.locator("#answer .result")).to_be_in_viewport()
    page.click("#zoom-fit")
    for name in "Symptom0", "Symptom38":
        expect(node(page, name)).to_be_in_viewport()
    page.click("#enlarge")
    page.select_option("#variable", "Wide")
    for width, row in (1280, "T"), (360, "F"):
        page.set_viewport_size({"width": width, "height": 640})
        page.get_by_title(f"P(Wide = 20 | Disease = {row})").click()
        for part in "#range", "#number", "#table tbody th >> nth=0":
            expect(page.locator(part)).to_be_in_viewport(ratio=0.9)


def test_errors_are_shown_in_place_with_advice_that_the_page_can_follow(page):
    text = "#\n" * 3100 + 'P("🔥") = 0.1\nP(Smoke | "🔥", Wnd) = 0.9'
    page.set_input_files("#file", {"name": "long.bn", "mimeType": "text/plain", "buffer": text.encode()})
    page.get_by_role("button", name="Line 3102").click()
    expect(page.locator('#mirror [data-line="3102"] mark')).to_be_in_viewport()
    assert page.locator("#mirror > div").count() < 200
    page.keyboard.type("Wind")
    expect(page.locator("#mirror mark")).to_have_text("Wind")
    page.fill("#text", "W: a, b\nP(W) = 0.2, 0.6")
    page.get_by_role("button", name="Normalize").click()
    expect(node(page, "W")).to_contain_text("0.750")
    assert symbn.parse(downloaded(page, "#download").decode()).ask("P(W = b)").value == 0.75


@served_only
def test_the_page_waits_for_a_network_and_recovers_with_the_server(page):
    held = []
    page.route("**/do/network", lambda route: held.append(route), times=1)
    page.select_option("#example", "asia")
    expect(page.locator("#text-status")).to_contain_text("Reading")
    expect(page.locator("#numbers-body")).to_have_attribute("inert", "")
    held[0].fulfill(json={"error": {"cause": "The server does not answer."}})
    expect(page.locator("#text-status")).to_contain_text("does not answer")
    page.route("**/do/network", lambda route: held.append(route), times=1)
    ask(page, "")
    expect(page.locator("#text-status")).to_contain_text("Reading")
    page.fill("#question", "P(dysp)")
    held[1].continue_()
    expect(page.locator("#answer .result")).to_be_visible()
    expect(node(page, "dysp")).to_be_visible()
    page.press("#question", "Enter")
    expect(page.locator("#answer .result")).to_contain_text("0.435971")
    # The last network's table stays in sight until the new one comes, but a click on it does nothing.
    expect(page.locator("#table")).to_contain_text("= yes")
    page.route("**/do/table", lambda route: held.append(route), times=1)
    page.fill("#text", MINE)
    expect(node(page, "Z")).to_be_visible()
    page.locator("#table button").first.click()
    expect(page.locator("#setting")).to_be_hidden()
    held[2].fulfill(json={})


def test_each_kind_of_example_opens_on_its_question_and_working_is_marked(page):
    page.click("#to-mark")
    page.fill("#script", "P(b | j) = P(j | b) P(b) / P(j)\nP(j) = P(j | b) + P(j | ¬b)")
    page.click("#mark")
    expect(page.locator("#answer .result")).to_contain_text("first wrong line is 2")
    assert "wrong" in copied(page, "#latex")
    for name, answer, variable, bar, table in [
        ("dentist", "0.6", "Catch", "0.620", "0.576"),
        ("courses", "0.54", "Maths", "0.54", "P(Physics | Maths) = 0.9"),
        ("two_dice", "0.333333", "D1", "0.500", "1/6"),
        ("fault_tree", "0.228678", "Power", "0.229", "Grid and Generator"),
        ("umbrella_world", "0.883357", "Rain[2]", "0.883", "Rain[t-1]"),
    ]:
        page.select_option("#example", name)
        expect(page.locator("#answer .result")).to_contain_text(answer)
        expect(node(page, variable)).to_contain_text(bar)
        expect(page.locator("#table")).to_contain_text(table)
    choose(page, "my burglary")
    expect(page.locator("#answer .result")).to_contain_text("first wrong line is 2")
