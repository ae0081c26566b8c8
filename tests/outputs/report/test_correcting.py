"""Corrections in the served page. Each test undoes its own, since the archive is shared."""

import pytest

import unbraid

expect = pytest.importorskip("playwright.sync_api", reason="the page's tests need Playwright").expect


def correct(page, choice):
    page.hover(".target")
    page.click(".target .correct")
    page.click(f"dialog button:has-text('{choice}')")


def test_splitting_and_relinking_can_be_undone(visit, server, club):
    page = visit(server, "threads?channel=porch&in=porch&message=porch-2")
    correct(page, "Start a new thread here")
    expect(page.locator("#conversation .text")).to_have_text(["selling a key", "sold"])
    expect(page.locator(".thread")).to_have_count(2)
    page.click("#notice >> text=Undo")
    expect(page.locator(".thread")).to_have_count(1)

    correct(page, "lovely morning")
    expect(page.locator(".target .quotation")).to_contain_text("lovely morning")
    expect(page.locator(".target .relation")).to_contain_text("corrected")
    page.click("#corrections")
    page.click("dialog >> text=Undo")
    expect(page.locator(".target .quotation")).to_have_count(0)
    with unbraid.Archive(club) as archive:
        assert archive.corrections() == []


@pytest.mark.parametrize(("choice", "labels"), [("Mark as solved", ["Answered"]), ("Not a request", [])])
def test_marking_a_request_takes_it_off_the_open_ones(visit, server, choice, labels):
    page = visit(server, "threads?open=1&person=di&in=help&message=software")
    correct(page, choice)
    expect(page.locator("#list")).to_contain_text("Nothing matches")
    expect(page.locator(".target .status")).to_have_text(labels)
    page.click("#notice >> text=Undo")
    expect(page.locator(".thread")).to_contain_text("Open question")
