import uuid

import pytest

from tests import browser


@pytest.fixture(scope="package")
def playwright():
    api = pytest.importorskip("playwright.sync_api", reason="needs the `large` extra")
    api.expect.set_options(timeout=15_000)
    with api.sync_playwright() as started:
        yield started


@pytest.fixture
def expect(playwright):
    from playwright.sync_api import expect

    return expect


@pytest.fixture(scope="package")
def chromium(playwright):
    if not browser.CHROMIUM:
        pytest.skip("Chromium is not installed")
    return browser.launch_chromium(playwright)


@pytest.fixture(scope="package")
def firefox(playwright):
    if not browser.FIREFOX:
        pytest.skip("Firefox is not installed")
    return browser.launch_firefox(playwright)


@pytest.fixture
def engine():
    """A test may be parametrized over it."""
    return "chromium"


@pytest.fixture
def visit(request, engine):
    """Opens a link in a browser of its own. The test fails on any error in the page but a refusal by the server."""
    errors, contexts = [], []

    def note(message):
        if message.type == "error" and "responded with a status of 4" not in message.text:
            errors.append(message.text)

    def visit(link, **options):
        contexts.append(request.getfixturevalue(engine).new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", note)
        page.goto(link)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def member(shared_server):
    def member():
        name = f"user-{uuid.uuid4().hex[:8]}"
        return name, shared_server.connect(shared_server.connect().create_user(name))

    return member


@pytest.fixture
def ann(member):
    return member()[1]


@pytest.fixture
def open_tab(visit, ann):
    def open_tab(study, name, **options):
        page = visit(ann.sign_in_link(), **options)
        page.goto(f"{study.url}/{name.lower()}")
        return page

    return open_tab
