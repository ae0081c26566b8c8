"""What the page does alike over a file and over the server."""

from pathlib import Path

import pytest
from invented_club import DESKTOP, PHONE, PHONE_ON_ITS_SIDE

expect = pytest.importorskip("playwright.sync_api", reason="the page's tests need Playwright").expect

AXE = Path(__file__).parents[3] / "node_modules" / "axe-core" / "axe.min.js"
SCREEN = """() => ["#top :is(input, select)", "#sort", "[aria-current=page]", "#list", "#reader h2"]
    .flatMap((selector) => [...document.querySelectorAll(selector)])
    .map((node) => (node.type === "checkbox" ? node.checked : (node.value ?? node.textContent)))"""


def screen(page):
    page.wait_for_selector("main[aria-busy=false]")
    return page.evaluate(SCREEN)


def test_a_search_lands_on_the_message_that_matches_all_of_it(visit, either):
    page = visit(either, "threads")
    page.fill("#search", "COAX balun")
    expect(page.locator(".target .text mark")).to_have_text(["balun", "coax"])
    expect(page.locator(".target")).to_be_in_viewport()
    expect(page.locator(".hit .excerpt").first).to_have_text("then dry the balun and seal the coax")

    visit(either, "threads?q=balun&person=bo")
    expect(page.locator(".target .text")).to_contain_text("then dry")
    visit(either, 'threads?q="coax looks"')
    expect(page.locator("#count")).to_have_text("1 of 1")
    expect(page.locator(".target .text mark")).to_have_text("coax looks")


def test_next_and_previous_step_through_the_matches_and_the_stream_follows(visit, either):
    page = visit(either, "threads?q=balun")
    page.click("#next")
    expect(page.locator("#count")).to_have_text("2 of 2")
    page.click("#views >> text=Stream")
    expect(page.locator(".line[aria-current]")).to_contain_text("then dry")
    expect(page.locator(".line[aria-current]")).to_be_in_viewport()
    page.click("#previous")
    expect(page.locator(".line[aria-current]")).to_contain_text("a wet balun")


def test_a_match_deep_in_a_long_message_is_on_the_screen(visit, either):
    for view in ("threads", "stream"):
        page = visit(either, f"{view}?q=ferrite", {"width": 900, "height": 500})
        for pane in ("#list", "#conversation"):
            expect(page.locator(f"{pane} mark")).to_be_in_viewport()


def test_back_reload_and_a_pasted_address_show_the_same_screen(visit, either):
    page = visit(either, "threads")
    page.select_option("#channel", "help")
    page.select_option("#sort", "size")
    filtered = screen(page)
    page.click(".thread >> nth=1")
    page.select_option("#person", "di")
    expect(page.locator(".thread")).to_have_count(1)
    expect(page.locator("#conversation .name").first).to_have_text("ed")
    reading = screen(page)
    page.reload()
    expect(page.locator("#person option")).to_have_count(12)
    assert screen(page) == reading
    page.go_back()
    page.go_back()
    assert screen(page) == filtered != reading


@pytest.mark.parametrize(
    ("address", "threads"),
    [
        ("sort=oldest", "tuning meeting-0 software porch-0 links"),
        ("sort=recent", "links porch-0 software meeting-0 tuning"),
        ("sort=size", "tuning meeting-0 porch-0 links software"),
        ("sort=activity", "tuning porch-0 links meeting-0 software"),
        ("last=1", "links"),
        ("last=7", "porch-0 links"),
        ("from=2025-03-05&to=2025-03-10", "meeting-0 software"),
        ("from=2025-03-10&to=2025-03-05", ""),
        ("person=ann", "tuning links"),
        ("channel=nowhere", ""),
    ],
)
def test_order_and_filters(visit, either, address, threads):
    rows = visit(either, f"threads?{address}").locator(".thread")
    assert rows.evaluate_all("rows => rows.map((row) => row.dataset.thread)") == threads.split()


def test_filters_narrow_the_stream_and_the_overview(visit, either):
    page = visit(either, "stream?person=hal")
    expect(page.locator(".line .name")).to_have_text(["fay", "gus", "hal", "fay"])
    visit(either, "overview")
    page.select_option("#last", "range")
    expect(page.locator("#to")).to_have_value("2025-03-20")
    page.click(".bars a >> nth=1")
    expect(page.locator("#from")).to_have_value("2025-03-05")
    expect(page.locator(".thread")).to_have_count(1)


def test_each_chapter_has_a_time_and_an_address(visit, either):
    page = visit(either, "threads?in=meeting&thread=meeting-0")
    expect(page.locator(".chapter .time")).to_have_text(["09:00", "09:10", "09:20", "09:30", "09:40"])
    address = page.locator(".chapter").nth(3).get_attribute("href")
    visit(either, address[1:])
    expect(page.locator(".target")).to_contain_text("point 30")
    expect(page.locator(".target")).to_be_in_viewport()
    expect(page.locator(".chapter[aria-current]")).to_contain_text("09:30")


def test_an_unknown_address_says_so(visit, either):
    for address in ("t-000000000000", "threads?in=help&message=nothing"):
        expect(visit(either, address).locator("#reader h2")).to_contain_text("Not in this")
    page = visit(either, "t-000000000000")
    page.click(".thread[data-thread=porch-0]")
    expect(page.locator("#conversation")).to_contain_text("lovely morning")


def test_a_phone_keeps_the_match_on_the_way_to_the_stream(visit, either):
    page = visit(either, "threads?q=balun", PHONE)
    for said in ("a wet balun", "then dry"):
        page.click("#next")
        expect(page.locator(".target")).to_contain_text(said)
    page.click(".back")
    page.click("#views >> text=Stream")
    expect(page.locator(".line[aria-current]:has-text('then dry')")).to_be_in_viewport()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_focus_follows_the_keys(visit, either, viewport):
    page = visit(either, "threads", viewport)
    page.keyboard.press("/")
    for key in ("ArrowDown", "End", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#conversation")).to_be_focused()
    expect(page.locator("#conversation")).to_contain_text("lovely morning")
    page.keyboard.press("Escape")
    expect(page.locator(".thread[data-thread=porch-0]")).to_be_focused()


def test_a_phone_has_room_to_read_either_way_up(visit, either):
    overflows = "[...document.querySelectorAll('html, .scroller')].some(e => e.scrollWidth > e.clientWidth)"
    for viewport in (PHONE, PHONE_ON_ITS_SIDE):
        for view in ("overview", "stream", "timeline", "threads?in=meeting&thread=meeting-0"):
            page = visit(either, view, viewport)
            shown = page.locator(".scroller:visible")
            assert shown.bounding_box()["height"] > 0.7 * viewport["height"], view
            assert not page.evaluate(overflows), view


@pytest.mark.skipif(not AXE.exists(), reason="scripts/check-page installs the accessibility checker")
@pytest.mark.parametrize(
    ("address", "viewport", "scheme"),
    [
        ("overview?in=help&thread=links", DESKTOP, "light"),
        ("stream?channel=porch&q=key", DESKTOP, "dark"),
        ("timeline?last=7&in=help&thread=software", DESKTOP, "light"),
        ("threads?q=balun", PHONE, "dark"),
        ("threads?in=meeting&thread=meeting-0", PHONE, "light"),
    ],
)
def test_it_is_accessible(visit, either, address, viewport, scheme):
    page = visit(either, address, viewport)
    page.emulate_media(color_scheme=scheme)
    expect(page.locator("body")).to_have_css(
        "background-color", "rgb(20, 23, 28)" if scheme == "dark" else "rgb(255, 255, 255)"
    )
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({ resultTypes: ['violations'] }).then((result) => result.violations)")
    assert [
        (each["id"], each["nodes"][0]["html"], each["nodes"][0]["failureSummary"]) for each in found
    ] == []
