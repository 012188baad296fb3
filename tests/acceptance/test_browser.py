"""The dashboard and the report, as headless Chromium shows them. All data here is made up."""

import csv
import re
import shutil
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import paretoq
from tests.browser import FLAGS
from tests.stack import ROOT, Stack

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")

MARKUP = "</script><img src=x onerror=alert(1)>"
TEMPLATE = "{a|b} {a} {c}"
ROWS = {MARKUP: (0.9, 8, 3), TEMPLATE: (0.7, 2, 1), "a/third": ("2/6", 0, 2), "beaten": (0.6, 10, 5)}
CRITERIA = {"accuracy": "maximize", "cost": "minimize", "<b>{a|wait}": "minimize"}
OPTION = "echarts.getInstanceByDom(node).getOption()"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)  # only ends a test that would hang
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def complaints():
    return []


@pytest.fixture
def page(browser, complaints):
    """Any console error, breach of the policy, exception or dialog fails the test."""
    page = browser.new_page()
    page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: (complaints.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    yield page
    page.close()
    assert complaints == []


def forgive(complaints, pattern):
    complaints[:] = [text for text in complaints if not re.search(pattern, text)]


def add_generation(service, name, rows):
    frontiers = service.client.frontiers
    frontiers.add(name, [{"id": id, "values": dict(zip(CRITERIA, row, strict=True))} for id, row in rows.items()])
    assert service.client.wait(frontiers.recompute(name)).status == "succeeded"


def make_frontier(service, name, **settings):
    criteria = [{"name": each, "direction": direction} for each, direction in CRITERIA.items()]
    service.client.frontiers.put(name, criteria, **settings)
    return f"{service.url}/#/frontiers/{quote(name)}"


@pytest.fixture(scope="module")
def frontier(service):
    url = make_frontier(service, "<i>browser #1 50%", schedule={"cron": "0 2 29 2 *"})
    add_generation(service, "<i>browser #1 50%", {"beaten": ROWS["beaten"]})
    add_generation(service, "<i>browser #1 50%", ROWS)
    return url


@pytest.fixture
def long_input():
    rows = np.abs(np.random.default_rng(0).normal(size=(400, 11)))
    return {
        "criteria": [{"direction": "minimize"}] * 11,
        "rows": (rows / np.linalg.norm(rows, axis=1)[:, None]).tolist(),
    }


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def plot(page, name):
    region(page, name).locator("canvas").first.wait_for()
    return region(page, name).locator(".plot")


def points(page, name):
    return plot(page, name).evaluate(f"node => {OPTION}.series.map(s => s.data.map(item => item.value ?? item))")


def names(page):
    return region(page, "Candidates").get_by_role("rowheader")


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
    painted = "node => echarts.getInstanceByDom(node).getZr().storage.getDisplayList().map(each => each.style.text)"
    assert TEMPLATE in scatter.evaluate(painted)
    assert "<b>{a|wait}" in plot(page, "All criteria").evaluate(painted)
    page.get_by_role("button", name=MARKUP).click()
    expect(page.get_by_role("heading", name=MARKUP, exact=True)).to_be_visible()
    assert page.locator("main img, main b, main i").count() == 0


def test_the_policy_is_strict_and_only_the_dashboards_files_are_served(service):
    answer = service.http.get("/")
    policy = dict(rule.split(" ", 1) for rule in answer.headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}
    assert service.http.get("/", headers={"If-None-Match": answer.headers["etag"]}).status_code == 304
    for path in ("shared/__init__.py", "%2e%2e/app.py", "nothing.js"):
        assert service.http.get(f"/static/{path}").status_code == 404


def test_a_frontiers_page(page, service, frontier):
    page.goto(service.url)
    page.get_by_role("link", name="<i>browser #1 50%").click()
    check_names_stay_text(page)
    expect(page.get_by_text("0 2 29 2 * (UTC)")).to_be_visible()
    expect(page.locator(".entered .chip")).to_have_text(sorted([MARKUP, TEMPLATE, "a/third"]))
    expect(page.locator(".left .chip")).to_have_text(["beaten"])
    volumes = [each.hypervolume for each in service.client.frontiers.history("<i>browser #1 50%")]
    assert points(page, "Hypervolume over time") == [volumes[::-1]]
    assert [len(lines) for lines in points(page, "All criteria")] == [1, 3, 1]
    dominated, front, chosen = points(page, "Trade-offs")
    assert (dominated, sorted(front), chosen) == ([[10, 0.6]], [[0, 1 / 3], [2, 0.7], [8, 0.9]], [[8, 0.9]])

    middle_of_chosen_line = """node => {
        const lines = echarts.getInstanceByDom(node).getZr().storage.getDisplayList().filter(each => each.shape?.points)
        const [from, to] = lines.at(-1).shape.points
        return {x: (from[0] + to[0]) / 2, y: (from[1] + to[1]) / 2}
    }"""
    region(page, MARKUP).get_by_role("button", name="Close").click()
    page.get_by_role("button", name=TEMPLATE).click()
    plot(page, "All criteria").hover(position=plot(page, "All criteria").evaluate(middle_of_chosen_line))
    expect(plot(page, "All criteria").locator(".tooltip strong")).to_have_text(TEMPLATE)

    page.get_by_label("Log scale for the X axis").check()
    expect(page.get_by_text("1 point not drawn: a log scale needs values above 0")).to_be_visible()
    assert plot(page, "Trade-offs").evaluate(f"node => {OPTION}.xAxis[0].type") == "log"
    page.get_by_label("X axis", exact=True).select_option("<b>{a|wait}")
    assert points(page, "Trade-offs")[0] == [[5, 0.6]]
    region(page, "Who entered and left").get_by_role("combobox").select_option("1")
    expect(page.locator(".entered .chip")).to_have_text(["beaten"])


def test_the_table_works_by_keyboard(page, frontier):
    page.goto(frontier)
    expect(names(page)).to_have_count(4)

    def tab_to(name):
        button = page.get_by_role("button", name=name, exact=True)
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                break
        expect(button).to_be_focused()

    tab_to("cost")
    page.keyboard.press("Enter")
    expect(names(page)).to_have_text(["a/third", TEMPLATE, MARKUP, "beaten"])
    page.keyboard.press("Enter")
    expect(names(page)).to_have_text(["beaten", MARKUP, TEMPLATE, "a/third"])
    tab_to("beaten")
    page.keyboard.press("Space")
    expect(region(page, "beaten")).to_contain_text(f"beaten by{MARKUP}, {TEMPLATE}")


def test_a_new_generation_appears_and_keeps_the_axes(page, service):
    page.goto(make_frontier(service, "browser-growing"))
    expect(page.get_by_text("paretoq frontier add browser-growing")).to_be_visible()
    service.client.frontiers.add("browser-growing", [{"id": "first", "values": dict.fromkeys(CRITERIA, 2**60 + 1)}])
    page.get_by_role("button", name="Recompute").click()
    expect(names(page)).to_have_text(["first"])
    expect(page.get_by_title(str(2**60 + 1))).to_have_count(3)
    page.get_by_label("X axis", exact=True).select_option("accuracy")
    add_generation(service, "browser-growing", ROWS)
    expect(names(page)).to_have_count(5)
    expect(page.get_by_label("X axis", exact=True)).to_have_value("accuracy")


def test_a_failed_run_shows_its_error(page, service):
    url = make_frontier(service, "browser-failing", source={"pattern": "never-written.csv"})
    job = service.client.wait(service.client.frontiers.recompute("browser-failing"))
    for address in (url, f"{service.url}/#/jobs"):
        page.goto(address)
        expect(page.get_by_text(f"source_error: {job.error.message}")).to_be_visible()


def test_progress_is_live_and_cancelling_works_by_keyboard(page, service, long_input):
    client = service.client
    page.goto(f"{service.url}/#/jobs")
    job = client.submit("hypervolume-compute", "1.0.0", long_input)
    try:
        row = page.get_by_role("row").filter(has_text=job.id)
        cancel, bar = row.get_by_role("button", name="Cancel"), row.get_by_role("progressbar")
        cancel.focus()
        expect(bar).to_have_attribute("value", re.compile(r"\d"))
        before = bar.get_attribute("value")
        newer = client.submit("front-sort", "1.0.0", {"criteria": [{"direction": "minimize"}], "rows": [[1]]})
        expect(page.get_by_text(newer.id)).to_be_visible()
        expect(bar).not_to_have_attribute("value", before)
        expect(cancel).to_be_focused()
        page.keyboard.press("Enter")
        expect(row).to_contain_text("cancelled")
        expect(row).to_be_focused()
        assert client.status(job).status == "cancelled"
    finally:
        client.cancel(job)


def test_a_batch_can_be_cancelled(page, service, long_input):
    batch = service.client.submit_batch([{"tool": "hypervolume-compute", "version": "1.0.0", "input": long_input}] * 2)
    try:
        page.goto(f"{service.url}/#/jobs")
        page.get_by_role("button", name=f"Cancel batch {batch.id}").click()
        expect(region(page, "Batches").get_by_role("row").filter(has_text=batch.id)).to_contain_text("2 cancelled")
    finally:
        service.client.cancel_batch(batch)


def test_every_page_fits_a_phone(page, service, frontier):
    page.set_viewport_size({"width": 360, "height": 740})
    worker = service.client.service_status().workers[0].id
    for url, text in (
        (frontier, "Entered (3)"),
        (f"{service.url}/#/jobs", "succeeded"),
        (f"{service.url}/#/service", worker),
        (f"{service.url}/#/frontiers", "3 of 4"),
    ):
        page.goto(url)
        expect(page.locator("main :not(option)").get_by_text(text).locator("visible=true").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, url


def test_keys_empty_pages_and_a_service_that_goes_away(page, complaints):
    with Stack(api_keys="owner:right-key", precompile=False) as stack:
        stack.start("redis", "api")
        page.goto(stack.url)
        page.get_by_label("API key").fill("wrong-key")
        page.keyboard.press("Enter")
        expect(page.get_by_text("does not know that key")).to_be_visible()
        page.keyboard.type("right-key\n")
        expect(page.get_by_text("paretoq frontier create")).to_be_visible()
        page.reload()
        for link, advice in (("Jobs", "paretoq batch"), ("Service", "No worker is running, so jobs will wait")):
            page.get_by_role("link", name=link).click()
            expect(page.get_by_text(advice)).to_be_visible()
        assert "right-key" not in page.url
        assert page.evaluate("localStorage.length") == 0

        page.context.set_offline(True)
        expect(page.get_by_role("alert")).to_contain_text("The service cannot be reached")
        page.context.set_offline(False)
        page.get_by_role("link", name="Jobs").click()
        expect(page.get_by_text("No jobs yet")).to_be_visible()
        expect(page.get_by_text("cannot be reached")).to_have_count(0)
        page.get_by_role("button", name="Forget key").click()
        expect(page.get_by_label("API key")).to_be_focused()
    forgive(complaints, "status of 401|ERR_INTERNET_DISCONNECTED")


def write_report(service, folder, rows, *flags):
    with (folder / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["name", *CRITERIA, "secret"], *([*row, "not-for-sending"] for row in rows)])
    criteria = [word for name, direction in CRITERIA.items() for word in (f"--{direction[:3]}", name)]
    output = [] if "--output" in flags else ["--output", folder / "report.html"]
    return service.run("report", folder / "rows.csv", *criteria, *output, *flags)


def test_a_report_stands_alone_and_shows_names_as_text(page, service, tmp_path):
    rows = [[name, *row] for name, row in ROWS.items()] + [["<!--<script>", "", 1, 1], ["dear", 1, 99, 1]]
    done = write_report(service, tmp_path, rows, "--where", "cost < 50", "--title", f"</title>{MARKUP}!")
    assert done.returncode == 0, done.stderr
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(f"</title>{MARKUP}!")
    expect(page.get_by_text("where cost < 50")).to_be_visible()
    expect(region(page, "Skipped rows")).to_contain_text("<!--<script>accuracy is empty")
    check_names_stay_text(page)
    assert requests == [page.url]
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "unsafe" not in policy
    assert "not-for-sending" not in (tmp_path / "report.html").read_text()


def test_a_report_with_confidence_has_bars_and_verdicts(page, tmp_path):
    by = {"maximize": "solved", "minimize": "cost_cents", "candidate": "model", "case": "case"}
    result = paretoq.report(ROOT / "examples/cases.csv", **by, confidence=0.95, output=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("row", name="medium")).to_contain_text("beaten by small")
    series = region(page, "Trade-offs").locator("[_echarts_instance_]").evaluate(f"node => {OPTION}.series")
    [medium] = (each for each in result.candidates if each["id"] == "medium")
    assert [point[0] for point in series[3]["data"][:2]] == medium["intervals"][1]
    assert [point[1] for point in series[3]["data"][3:5]] == medium["intervals"][0]


def test_a_large_report_keeps_the_front_and_says_what_it_thinned(page, service, tmp_path):
    rows = [[f"row-{at}", 0.5, 20 + at, 9] for at in range(8000)] + [[name, *row] for name, row in ROWS.items()]
    assert write_report(service, tmp_path, rows).returncode == 0
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("a sample of 3,000 of the 8,001 dominated rows")).to_be_visible()
    dominated, front, _ = points(page, "Trade-offs")
    assert (len(dominated), len(front), max(dominated)) == (3000, 3, [8019, 0.5])
    page.get_by_label("Front only").check()
    expect(names(page)).to_have_count(3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--output", "report.csv"], "end the name in .html"), (["--where", "cost > 9"], "nothing to plot")],
)
def test_a_report_refuses_what_it_cannot_write(service, tmp_path, flags, message):
    done = write_report(service, tmp_path, [["only", 1, 1, 1]], *flags)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not (tmp_path / "report.html").exists()
