"""How messages look, which no source changes, and what only a report does."""

from datetime import datetime
from urllib.parse import quote

import pytest
from invented_records import busy_chat, chat

from unbraid.api.analysis import Analysis
from unbraid.core.files import name_of

expect = pytest.importorskip("playwright.sync_api", reason="the page's tests need Playwright").expect

RECORDS = chat(
    ("ann", "how do I mount a drive?", None),
    ("bo", "where is the menu?", None),
    ("cy", "use udisksctl", 0, {"source": "native", "confidence": 1.0, "relation": "question-answer_pair"}),
    (None, "di has joined", None, {"kind": "system"}),
    ("ann", "and formatting it", 2, {"confidence": 0.3, "topic": "4"}),
)


def test_links_and_code_look_as_they_did(visit, file):
    text = visit(file, "threads?in=help&thread=links").locator("#conversation .text").first
    addresses = text.locator("a").evaluate_all("links => links.map((link) => link.href)")
    assert addresses == ["https://example.org/a_(b)", "https://example.org/guide"]
    expect(text).to_contain_text("the guide (example.org) or [this](javascript:alert(1))")
    expect(text.locator("code")).to_have_text("rigctl -l")
    expect(text.locator("pre")).to_have_text("echo <b>https://example.org/not-a-link</b>")


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("lodzi ZAZOLC", ["Zażółć", "Łodzi"]),
        ("مرحبا", ["مَرْحَبًا"]),
        ("a balun", ["a", "balun"]),
        ("org/guide", ["org/guide"]),
        ("(1))", ["(1))"]),
    ],
)
def test_whatever_is_found_is_highlighted(visit, file, query, marked):
    expect(visit(file, f"threads?q={quote(query)}").locator(".target .text mark")).to_have_text(marked)


def test_words_spread_over_a_thread_still_find_it(visit, file):
    expect(visit(file, "threads?q=winter+wet+would").locator(".target .text")).to_have_text(
        "a wet balun would do it"
    )


def test_a_name_does_not_decide_the_direction(visit, file):
    texts = visit(file, "threads?in=help&thread=links").locator("#conversation .text")
    assert texts.evaluate_all("texts => texts.map((text) => text.dir)") == ["ltr", "ltr", "rtl"]


def test_relations_topics_and_kinds_of_link(visit, report_of):
    page = visit(report_of(RECORDS), "stream")
    expect(page.locator(".relation")).to_have_text(["answer · recorded", "reply · doubtful, 30%"])
    expect(page.locator(".topic + [data-message='4']")).to_be_visible()
    expect(page.locator(".line")).to_have_count(len(RECORDS))
    expect(page.locator(".link.native")).to_have_css("stroke-dasharray", "none")
    expect(page.locator(".link.doubtful")).not_to_have_css("stroke-dasharray", "none")
    page.click("text=Timeline")
    outer, inner = (page.locator(".bar").nth(n).bounding_box() for n in (0, 1))
    assert outer["x"] < inner["x"] < inner["x"] + inner["width"] < outer["x"] + outer["width"]


def test_an_anchor_of_version_0_1_opens_its_thread(visit, report_of):
    expect(visit(report_of(RECORDS), "t-121c3c96fddd").locator("#reader .text")).to_have_text(
        "where is the menu?"
    )


def test_the_labels_of_an_axis_differ(visit, report_of):
    ends = {
        "minutes": "2025-03-04T09:02",
        "a night": "2025-03-05T08:59",
        "days": "2025-03-06T03:00",
        "years": "2029-03-04T09:00",
    }
    records = [
        record
        for channel, end in ends.items()
        for record in chat(("a", "x", None), ("b", "y", 0), ("a", "z", 1, {"time": end}), channel=channel)
    ]
    axes = visit(report_of(records), "timeline").locator(".axis .track")
    expect(axes).to_have_count(len(ends))
    for labels in axes.evaluate_all(
        "axes => axes.map((axis) => [...axis.children].map((tick) => tick.textContent))"
    ):
        assert len(set(labels)) == len(labels) > 1


def test_a_large_chat_opens_on_its_overview_and_builds_only_the_rows_in_view(visit, report_of):
    page = visit(report_of(busy_chat(1500, start=datetime(2025, 3, 4, 20))))
    expect(page.locator("#views [aria-current]")).to_have_text("Overview")
    page.click("text=Stream")
    page.wait_for_selector(".line")
    page.keyboard.press("End")
    expect(page.locator(".line[data-message='1499']")).to_be_in_viewport()
    assert page.locator(".line").count() < 150


def test_the_overview_shows_a_cross_posted_question_once(visit, report_of):
    later = ("zed", "good night", None, {"time": "2025-03-04T23:00:00"})
    records = chat(("bo", "where is the style guide?", None), later)
    for channel in "abcdef":
        records += chat(("ann", "how do I rotate the signing keys?", None), channel=channel)
    card = visit(report_of(records), "overview").locator(".card", has_text="Open questions")
    expect(card.locator(".thread")).to_have_count(2)


def test_a_long_menu_of_people_is_filled_when_it_is_reached(visit, report_of):
    page = visit(report_of(chat(*[(f"person {n}", "hello", None) for n in range(600)])))
    page.focus("#person")
    expect(page.locator("#person option")).to_have_count(601)


def test_markup_stays_text(visit, report_of):
    markup = "</script><!--<script><img src=x onerror=console.log(1)>{{ 7*7 }}"
    fields = {"permalink": "javascript:console.log(1)", "relation": markup, "kind": markup, "time": markup}
    home = report_of(chat((markup, markup, None), (markup, "\ud83d", 0), channel=markup, **fields))
    for view in ("overview", "stream", "timeline", f"threads?q={quote(markup)}"):
        page = visit(home, view)
        expect(page.locator("img, a:not([href^='#'])")).to_have_count(0)
    for place in ("h1", "#reader .text", "#reader .name"):
        expect(page.locator(place).first).to_have_text(markup)


def test_the_file_names_a_chat_that_has_no_name(visit, report_of):
    home = report_of(chat(("ann", "hello", None), channel="chat"), name_of(["logs/book club.txt"]))
    expect(visit(home).locator("h1")).to_have_text("book club")


def test_a_meeting_with_its_chat_opens_on_the_transcript(visit, report_of):
    talk = chat(("ann", "welcome", None), ("bo", "thanks", 0), channel="transcript", single_thread=True)
    page = visit(report_of(chat(("cy", "hello", None), channel="chat") + talk))
    expect(page.locator("#reader .text")).to_have_text(["welcome", "thanks"])


def test_an_empty_chat_says_so(visit, report_of):
    expect(visit(report_of([])).locator("#list")).to_have_text("This chat has no threads.")


def test_it_works_inside_a_notebook(visit, tmp_path):
    path = tmp_path / "notebook.html"
    path.write_text(Analysis(RECORDS)._repr_html_(), encoding="utf-8")
    frame = visit(path.as_uri()).frame_locator("iframe")
    frame.locator(".thread").nth(1).click()
    expect(frame.locator("#reader .text")).to_have_text("where is the menu?")
