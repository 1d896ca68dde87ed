"""Headless browsers, for tests and benchmarks. Nothing but our own server on loopback can be reached."""

import shutil
from contextlib import contextmanager
from pathlib import Path

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
OTHER_ENGINE = "firefox" if FIREFOX else "chromium"  # for a few broad tests; the rest use Chromium
AXE = Path(__file__).parents[1] / "node_modules/axe-core/axe.min.js"
CLIPBOARD = ["clipboard-read", "clipboard-write"]  # the permissions that `paste` needs
_ARGUMENTS = [
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
    # Each new window would otherwise load its address bar's own pages, which takes half a second of CPU.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess",
]
_PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=_ARGUMENTS)


def launch_firefox(playwright):
    """A stock one, which is driven over WebDriver BiDi."""
    return playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=_PREFERENCES)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def press_by_key(scope, name):
    """For a button that takes the place of one just clicked, where a second click would count as a double one."""
    scope.get_by_role("button", name=name, exact=True).press("Enter")


def type_into(box, text):
    """With real keys, over whatever the box holds. Playwright's own `fill` would pass by the page's key handlers."""
    box.click()
    box.press("ControlOrMeta+a")
    box.press_sequentially(text)


def type_along(page, *texts):
    """From the focus on, with Tab after each."""
    for text in texts:
        page.keyboard.type(text)
        page.keyboard.press("Tab")


def paste(page, text):
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def cell(page, column, trial):
    """A box in the bench's grid."""
    return page.get_by_label(f"{column} of trial {trial}", exact=True)


def fill_in(scope, texts, place=0):
    for label, text in texts.items():
        type_into(scope.get_by_label(label, exact=True).nth(place), text)


def tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def serious_faults(page):
    """As axe-core finds them."""
    page.evaluate(AXE.read_text())
    found = page.evaluate("() => axe.run({ resultTypes: ['violations'] })")["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]
