"""Redraw report.png from the bundled example. Needs Playwright, and chromium on PATH."""

import io
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import unbraid
from unbraid.outputs.report import write_report

HERE = Path(__file__).parent

report = io.StringIO()
write_report(unbraid.stream(HERE.parent.parent / "examples" / "help-channel.log"), report)
with sync_playwright() as driver:
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 800}, device_scale_factor=1.5)
    page.set_content(report.getvalue())
    page.click("nav >> text=Stream")
    page.screenshot(path=HERE / "report.png")
