"""Headless Chromium, for tests and benchmarks."""

import shutil
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Nothing but our own server on loopback can be reached.
_ARGUMENTS = ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_ARGUMENTS)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def type_into(box, text):
    """With real keys, over whatever the box holds. Playwright's own `fill` would pass by the page's key handlers."""
    box.click()
    box.press("ControlOrMeta+a")
    box.press_sequentially(text)


def tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
