import uuid

import pytest

from tests import browser


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as started:
        yield started


@pytest.fixture
def visit(chromium):
    """Opens a link in a browser of its own. The test fails on any console error but a refusal that it expects."""
    errors, contexts = [], []

    def visit(link, refusals=(), **options):
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console",
            lambda m: m.type == "error" and not any(str(s) in m.text for s in refusals) and errors.append(m.text),
        )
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
