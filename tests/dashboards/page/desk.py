"""What an analyst does with the page."""

from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def figures(page):
    return page.locator("#headline strong")


def settle(page):
    expect(page.locator("#scene > *")).not_to_have_count(0)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def go(page, view):
    page.locator("nav").get_by_role("link", name=view).click()
    expect(page.locator("#desk h1")).to_have_text(view)
    settle(page)


def point_at(page, chart, column, columns=25, height=0.5):
    settle(page)
    (plot := page.locator(f"#{chart} .u-over")).scroll_into_view_if_needed()
    box = plot.bounding_box()
    x = box["x"] + box["width"] * (column + 0.5) / columns
    page.mouse.move(x, box["y"] + box["height"] * (1 - height))


def after_an_update(page, locator, text):
    """Skip the page's waits, whenever it begins one, until the text appears.

    The time skipped must not count against a request.
    """
    page.evaluate("void (AbortSignal.timeout = () => new AbortController().signal)")
    for _ in range(180):
        if text in "".join(locator.all_inner_texts()):
            return
        page.clock.fast_forward(300_000)
        page.wait_for_timeout(500)
    raise AssertionError(f"{text!r} never appeared")


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return Path(started.value.path()).read_bytes()


# Only the faults cross to Python: axe's whole result takes longer to send than to find.
_SERIOUS = """async (rules) => {
  const { violations } = await axe.run({ exclude: ["iframe"] }, { resultTypes: [], ...rules });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}"""


def faults(page):
    """What axe finds serious, wide and light or narrow and dark, and any sideways scrolling."""
    settle(page)
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = []
    for width, scheme, rules in [(360, "dark", {"runOnly": "color-contrast"}), (1280, "light", {})]:
        page.set_viewport_size({"width": width, "height": 720})
        page.emulate_media(color_scheme=scheme)
        found += [(scheme, fault) for fault in page.evaluate(_SERIOUS, rules)]
        if (taken := page.evaluate("document.documentElement.scrollWidth")) > width:
            found.append((width, "too wide", taken))
    return found
