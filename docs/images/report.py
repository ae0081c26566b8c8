"""Redraw the pictures of the page, from invented chat. Needs Playwright, and chromium on PATH."""

import base64
import io
import shutil
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import unbraid
from unbraid.corpora import invented
from unbraid.outputs.report import write_report

HERE = Path(__file__).parent
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 740}


def six_channels() -> list[unbraid.Message]:
    """Chats that no shipped model was trained on, moved into the same weeks."""
    messages = []
    for number, log in enumerate(invented.load(HERE, "dev")):
        times = [datetime.fromisoformat(message.time) for message in log.messages]
        shift = datetime(2025, 3, 3).date() + timedelta(days=3 * number) - times[0].date()
        messages += [
            replace(m, time=(t + shift).isoformat()) for m, t in zip(log.messages, times, strict=True)
        ]
    return messages


def report(source: object, name: str, folder: str) -> str:
    page = io.StringIO()
    write_report(unbraid.stream(source), page, name)
    path = Path(folder, f"{name}.html")
    path.write_text(page.getvalue(), encoding="utf-8")
    return path.as_uri()


with TemporaryDirectory() as folder, sync_playwright() as driver:
    example = report(HERE.parent.parent / "examples" / "help-channel.log", "help-channel", folder)
    community = report(six_channels(), "Six communities", folder)
    tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(device_scale_factor=1.5)

    def picture(address: str, viewport: dict[str, int], scheme: str = "light", click: str = "") -> bytes:
        tab.set_viewport_size(viewport)
        tab.emulate_media(color_scheme=scheme)
        tab.goto(address)
        if click:
            tab.click(click)
        tab.wait_for_selector("main[aria-busy=false]")
        return tab.screenshot()

    (HERE / "report.png").write_bytes(picture(f"{example}#stream", DESKTOP))
    (HERE / "overview.png").write_bytes(picture(community, DESKTOP))
    search = f"{community}#threads?q=tomato"
    phones = [picture(community, PHONE), picture(search, PHONE, "dark"), picture(search, PHONE, click=".hit")]
    frame = "width: 390px; margin: 8px; border: 1px solid #999; border-radius: 16px"
    images = (
        f'<img style="{frame}" src="data:image/png;base64,{base64.b64encode(each).decode()}">'
        for each in phones
    )
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1240, "height": 780})
    tab.set_content("".join(images))
    tab.screenshot(path=HERE / "phones.png")
