"""Take the manual's pictures again. Needs Playwright and chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from fewlabel._cli.main import main

if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        main(["demo", "--table", "digits", "--out", folder])
        shutil.copy(Path(folder, "loop.png"), Path(__file__).parent)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1150, "height": 900})
        page.goto(Path(folder, "report.html").as_uri())
        page.locator(".ready #labelling").screenshot(path=Path(__file__).with_name("report.png"))
