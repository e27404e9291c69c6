"""Retake docs/page.png from the demo, with the storm picked. Needs Chromium on PATH."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from claimwatch.demo.sample import STORM

WIDTH, PATIENCE_MS = 1440, 120_000


def capture(url: str, out: Path, chromium: str) -> None:
    last = STORM.first_day + timedelta(len(STORM.posts_by_day) - 1)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": WIDTH, "height": 900}, device_scale_factor=1.5, color_scheme="light"
        )
        page.goto(f"{url}?from={STORM.first_day}&to={last}")
        page.locator("#words td").first.wait_for(timeout=PATIENCE_MS)
        expect(page.locator("[aria-busy=true]")).to_have_count(0, timeout=PATIENCE_MS)
        board = page.locator(".board").bounding_box()
        assert board
        page.set_viewport_size({"width": WIDTH, "height": round(board["y"] + board["height"] + 13)})
        page.screenshot(path=out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs/page.png")
    parser.add_argument("--home", help="a data folder that holds the demo; default: a new one")
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("There is no chromium on PATH.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(
            [sys.executable, "-m", "claimwatch", "demo", "--port", "0", "--no-open"],
            env=os.environ
            | {"CLAIMWATCH_HOME": arguments.home or scratch, "CLAIMWATCH_CLICKHOUSE_URL": ""},
            stdout=subprocess.PIPE,
            text=True,
        ) as demo,
    ):
        try:
            assert demo.stdout
            url = re.search(r"http://\S+", demo.stdout.readline()) or sys.exit("The demo failed.")
            capture(url[0], arguments.out, chromium)
        finally:
            demo.terminate()
    print(arguments.out)


if __name__ == "__main__":
    main()
