"""How Chromium is started, and how the tests read its pages. All data here is made up."""

import re
import shutil
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from urllib.parse import quote

from playwright.sync_api import expect

from paretoq import Client
from tests.proxy import PREFIX, Proxy
from tests.stack import Stack
from tests.waiting import eventually, free_port

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# Left alone, it calls its makers' servers at every start.
_CALLING_HOME = "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch"
# It also draws an address bar for every window, which takes longer than most pages do.
_ADDRESS_BAR = "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton"
FLAGS = [
    f"--disable-features={_CALLING_HOME},{_ADDRESS_BAR},HttpsUpgrades,PaintHolding",  # in place of Playwright's list
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

MARKUP = "</script><img src=x onerror=alert(1)>"
TEMPLATE = "{a|b} {a} {c}"
ROWS = {MARKUP: (0.9, 8, 3), TEMPLATE: (0.7, 2, 1), "a/third": ("2/6", 0, 2), "beaten": (0.6, 10, 5)}
CRITERIA = {"accuracy": "maximize", "cost": "minimize", "<b>{a|wait}": "minimize"}
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name))
    document.body.dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true}))
}"""
OPTION = "echarts.getInstanceByDom(node).getOption()"
# The places of a scatter plot's series.
DOMINATED, FRONT, CHOSEN, DOMINATED_BARS, FRONT_BARS, FORMER, SHIPPED = range(7)


@dataclass
class Site:
    """A service as a browser reaches it: directly and with no keys, or with a key and behind a proxy."""

    stack: Stack
    url: str
    key: str | None
    client: Client

    def open(self, page, *path, query=""):
        if self.key:
            page.add_init_script(f"sessionStorage.setItem('paretoq.key', '{self.key}')")
        page.goto(f"{self.url}/#/{'/'.join(quote(step, safe='') for step in path)}{query and '?' + query}")

    def frontier(self, name, criteria=CRITERIA, **settings):
        self.client.frontiers.put(name, [{"name": a, "direction": b} for a, b in criteria.items()], **settings)
        return name

    def generation(self, name, rows, criteria=CRITERIA, **more):
        if rows:
            candidates = [
                {"id": id, "values": dict(zip(criteria, row, strict=True)), **more} for id, row in rows.items()
            ]
            self.client.frontiers.add(name, candidates)
        assert self.client.wait(self.client.frontiers.recompute(name)).status == "succeeded"


@contextmanager
def site_of(stack, keyed, **settings):
    """With an API of its own on the stack's Redis, so that both kinds of site can share the workers."""
    key, port = "right-key" if keyed else None, free_port()
    stack.spawn(
        "api-site",
        port=port,
        precompile=False,
        **settings,
        **({"api_keys": f"team-a:{key}", "root_path": PREFIX} if keyed else {}),
    )
    try:
        with Client(url := f"http://127.0.0.1:{port}", key) as client, Proxy(port) if keyed else nullcontext() as proxy:
            eventually(lambda: stack.http.get(f"{url}/healthz").is_success)
            yield Site(stack, proxy.url if proxy else url, key, client)
    finally:
        stack.kill("api-site")


@contextmanager
def idle_site(keyed, **settings):
    """With no worker and no scheduler, so that jobs stay as a test leaves them."""
    with Stack() as stack, site_of(stack.start("redis"), keyed, **settings) as site:
        yield site


def poll_now(page):
    """As when the tab comes back into view."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def tile(page, label):
    return page.locator(".tile").filter(has=page.get_by_text(label, exact=True)).locator("strong")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path().read_text()


def drop(page, name, text, encoding="utf-8"):
    """On the form, or on a page that has a link to one."""
    is_ready = page.locator(".drop").or_(page.get_by_role("link", name=re.compile("New frontier|Add a file")))
    expect(is_ready).to_be_visible()
    page.evaluate(DROP, [name, list(text.encode(encoding))])


def names(page):
    return region(page, "Candidates").get_by_role("rowheader").get_by_role("button")


def row_of(page, name):
    return region(page, "Candidates").get_by_role("row").filter(has=page.get_by_role("button", name=name, exact=True))


def plot(page, name):
    """Once it has drawn what the page now says."""
    region(page, name).locator("canvas").first.wait_for()
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(() => requestAnimationFrame(done))))")
    return region(page, name).locator(".plot")


def points(page, name):
    return plot(page, name).evaluate(f"node => {OPTION}.series.map(s => s.data.map(item => item.value ?? item))")


def painted(page, name):
    texts = "node => echarts.getInstanceByDom(node).getZr().storage.getDisplayList(true).map(each => each.style.text)"
    return [text for text in plot(page, name).evaluate(texts) if text]


def check_names_stay_text(page):
    expect(names(page)).to_have_text([MARKUP, TEMPLATE, "a/third", "beaten"])
    scatter = plot(page, "Trade-offs")
    for name in (MARKUP, TEMPLATE):
        accuracy, cost, _ = ROWS[name]
        find = "(node, at) => echarts.getInstanceByDom(node).convertToPixel('grid', at)"
        x, y = scatter.evaluate(find, [cost, accuracy])
        scatter.hover(position={"x": x, "y": y})
        expect(scatter.locator(".tooltip strong")).to_have_text(name)
        expect(scatter.locator(".tooltip")).to_contain_text("<b>{a|wait}")
    assert TEMPLATE in painted(page, "Trade-offs")
    assert "<b>{a|wait}" in painted(page, "All criteria")
    page.get_by_role("button", name=MARKUP).click()
    expect(page.get_by_role("heading", name=MARKUP, exact=True)).to_be_visible()
