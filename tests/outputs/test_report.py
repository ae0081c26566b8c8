"""The report in a real browser. Every page is checked for errors and for requests."""

import shutil
from datetime import datetime

import pytest
from invented_records import busy_chat, chat

from unbraid.api.analysis import Analysis
from unbraid.outputs.report import write_report

playwright = pytest.importorskip("playwright.sync_api", reason="the report's tests need Playwright")
expect = playwright.expect

PHONE = {"width": 360, "height": 700}
RECORDS = chat(
    ("ann", "how do I mount a drive?", None),
    ("bo", "where is the café menu?", None),
    ("cy", "use udisksctl", 0, {"source": "native", "confidence": 1.0, "relation": "question-answer_pair"}),
    (None, "di has joined", None, {"kind": "system"}),
    ("ann", "and formatting it", 2, {"confidence": 0.3, "topic": "4"}),
) + chat(("ليلى", "مرحبا بالجميع", None), channel="general", start=datetime(2025, 3, 9))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("the report's tests need chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def show(tab, tmp_path):
    path, problems = tmp_path / "report.html", []
    listeners = {
        "request": lambda request: request.url.startswith(path.as_uri()) or problems.append(request.url),
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: problems.append(message.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def show(records=RECORDS, viewport=None, in_notebook=False):
        with path.open("w", encoding="utf-8") as file:
            file.write(Analysis(records)._repr_html_()) if in_notebook else write_report(records, file)
        tab.set_viewport_size(viewport or {"width": 1200, "height": 700})
        tab.goto(path.as_uri())
        return tab

    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []


def test_it_opens_on_the_threads(show):
    rows = show().locator(".thread")
    expect(rows).to_have_count(3)
    for fact in ("how do I mount a drive?", "ann, cy", "3 messages", "4 Mar 2025 09:00–09:04", "Answered"):
        expect(rows.first).to_contain_text(fact)
    expect(rows.nth(1)).to_contain_text("Open question")


def test_search_and_filters(show):
    page = show()
    for narrow, left in (
        (lambda: page.fill("#search", "CAFE"), "café"),
        (lambda: page.fill("#search", "udisks"), "mount"),
        (lambda: page.select_option("#person", label="cy"), "mount"),
        (lambda: page.select_option("#channel", label="general"), "مرحبا"),
        (lambda: page.fill("#from", "2025-03-05"), "مرحبا"),
        (lambda: page.check("#open"), "café"),
    ):
        narrow()
        expect(page.locator(".thread")).to_have_count(1)
        expect(page.locator(".thread h2")).to_contain_text(left)
        page.click("#clear")
        expect(page.locator(".thread")).to_have_count(3)


def test_a_thread_shows_relations_topics_and_kinds_of_link(show):
    page = show()
    expect(page.locator(".relation")).to_have_text(["answer · recorded", "reply · doubtful, 30%"])
    expect(page.locator(".topic")).to_have_count(2)
    page.click("nav >> text=Stream")
    expect(page.locator(".line")).to_have_count(len(RECORDS))
    expect(page.locator(".line .badge")).to_have_text(["1", "2", "1", "1", "3"])
    expect(page.locator(".link.native")).to_have_css("stroke-dasharray", "none")
    expect(page.locator(".link.doubtful")).not_to_have_css("stroke-dasharray", "none")


def test_the_timeline_shows_what_ran_at_once(show):
    page = show()
    page.click("nav >> text=Timeline")
    outer, inner = (page.locator(".bar").nth(n).bounding_box() for n in (0, 1))
    assert outer["x"] < inner["x"] < inner["x"] + inner["width"] < outer["x"] + outer["width"]


def test_keys_open_a_thread_at_an_address_of_its_own(show):
    page = show()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.reload()
    expect(page.locator("#reader h2")).to_have_text("where is the café menu?")
    for key in ("Escape", "End", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#reader .text")).to_have_css("direction", "rtl")
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()


def test_a_phone_shows_one_pane_at_a_time_and_nothing_overflows(show):
    page = show(chat(("n" * 200, "w" * 500, None)), PHONE)
    expect(page.locator("#reader")).to_be_hidden()
    overflowing = "[...document.querySelectorAll('html, .scroller')].some(e => e.scrollWidth > e.clientWidth)"
    for view in ("Stream", "Timeline", "Threads"):
        page.click(f"nav >> text={view}")
        assert not page.evaluate(overflowing)
    page.click(".thread")
    expect(page.locator("#browser")).to_be_hidden()
    page.click("text=Back")
    expect(page.locator(".thread")).to_be_visible()


def test_it_follows_the_colour_scheme(show):
    page = show()
    for scheme, colour in (("dark", "rgb(20, 23, 28)"), ("light", "rgb(255, 255, 255)")):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)


def test_markup_stays_text(show):
    markup = "</script><!--<script><img src=x onerror=console.log(1)>{{ 7*7 }}"
    fields = {"permalink": "javascript:console.log(1)", "relation": markup, "kind": markup, "time": markup}
    page = show(chat((markup, markup, None), (markup, "\ud83d", 0), channel=markup, **fields))
    for view in ("Stream", "Timeline", "Threads"):
        page.click(f"nav >> text={view}")
        expect(page.locator("img, a:not([href^='#'])")).to_have_count(0)
    for place in ("h1", "#reader .text", "#reader .name"):
        expect(page.locator(place).first).to_have_text(markup)


def test_a_long_chat_builds_only_the_rows_in_view(show):
    page = show(busy_chat(3000))
    page.click("nav >> text=Stream")
    page.keyboard.press("End")
    expect(page.locator(".line[data-message='2999']")).to_be_in_viewport()
    assert page.locator(".line").count() < 150


def test_a_long_menu_of_people_is_filled_when_it_is_reached(show):
    page = show(chat(*[(f"person {n}", "hello", None) for n in range(600)]))
    page.click("#person")
    page.keyboard.press("Escape")
    expect(page.locator("#person option")).to_have_count(601)


def test_an_empty_chat_says_so(show):
    expect(show([]).locator("#nothing")).to_have_text("This chat has no threads.")


def test_it_works_inside_a_notebook(show):
    frame = show(in_notebook=True).frame_locator("iframe")
    frame.locator(".thread").nth(1).click()
    expect(frame.locator("#reader h2")).to_have_text("where is the café menu?")
