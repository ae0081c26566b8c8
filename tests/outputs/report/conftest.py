"""One browser for all the page's tests. Each test fails on a script error or a request to anywhere else."""

import shutil
import socket
import threading

import pytest
from invented_club import DESKTOP, make_archive

import unbraid
from unbraid.outputs.report import write_report


@pytest.fixture(scope="package")
def browser_tab():
    playwright = pytest.importorskip("playwright.sync_api", reason="the page's tests need Playwright")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("the page's tests need chromium on PATH")
    playwright.expect.set_options(timeout=15_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program).new_page()


@pytest.fixture(scope="package")
def club(tmp_path_factory):
    return make_archive(tmp_path_factory.mktemp("club") / "club.db")


@pytest.fixture(scope="package")
def file(club):
    path = club.with_suffix(".html")
    with path.open("w", encoding="utf-8") as page:
        write_report(unbraid.load(club).messages, page, "club")
    return path.as_uri()


@pytest.fixture(scope="package")
def server(club):
    uvicorn = pytest.importorskip("uvicorn", reason="the server needs the serve extra")
    from unbraid.integrations.server.app import make_app

    with unbraid.Archive(club) as archive, socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        running = uvicorn.Server(uvicorn.Config(make_app(archive, "club"), log_config=None))
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        running.should_exit = True
        thread.join()


@pytest.fixture(scope="package", params=["file", "server"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def visit(browser_tab):
    """Go to an address within a page, as when it is pasted, and wait until it is drawn."""
    homes, problems = [], []
    listeners = {
        "request": lambda request: request.url.startswith(tuple(homes)) or problems.append(request.url),
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: "404" in message.text or problems.append(message.text),
    }
    for event, listener in listeners.items():
        browser_tab.on(event, listener)

    def visit(home, address="", viewport=DESKTOP):
        homes.append(home)
        browser_tab.set_viewport_size(viewport)
        browser_tab.goto(f"{home}#{address}")
        browser_tab.wait_for_selector("main:not([aria-busy=true]), iframe")
        return browser_tab

    yield visit
    for event, listener in listeners.items():
        browser_tab.remove_listener(event, listener)
    assert problems == []


@pytest.fixture
def report_of(tmp_path):
    def write(records, name=""):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        with path.open("w", encoding="utf-8") as page:
            write_report(records, page, name)
        return path.as_uri()

    return write
