import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import CHROMIUM, FLAGS, idle_site, site_of


def pytest_generate_tests(metafunc):
    """Every page is tried with a key and behind a proxy, which is the harder. What all share is also tried without."""
    if "is_keyed" in metafunc.fixturenames:
        ways = [False, True] if metafunc.module.__name__.endswith("test_frame") else [True]
        metafunc.parametrize("is_keyed", ways, ids=["keyed" if each else "open" for each in ways], scope="module")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=30_000)  # only ends a test that would hang
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def forgiven():
    """Patterns of the console's errors that a test brings about."""
    return []


@pytest.fixture
def page(browser, forgiven):
    """Any console error, breach of the policy, exception, native dialog or markup from a name fails the test."""
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: (complaints.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    page.add_init_script("""new MutationObserver(() => {
        if (document.querySelector('b, i, img[onerror]')) console.error('a name became markup')
    }).observe(document, {childList: true, subtree: true})""")
    yield page
    page.close()
    assert [text for text in complaints if not any(re.search(each, text) for each in forgiven)] == []


@pytest.fixture(scope="module")
def site(is_keyed, service):
    with site_of(service, is_keyed) as site:
        yield site


@pytest.fixture
def idle(is_keyed, page):
    with idle_site(is_keyed) as site:
        yield site
        page.close()  # or it would poll a service that has gone
