"""What every page of the dashboard has: its policy, the owner, the diagnosis, and a way to use it on a phone."""

from playwright.sync_api import expect

from tests import workloads
from tests.browser import MARKUP, ROWS, idle_site, poll_now, region
from tests.stack import ROOT

SMALL_TARGETS = """[...document.querySelectorAll('a, button, select, summary, input')]
    .map(node => [node.outerHTML.slice(0, 150), (node.closest('label') ?? node).getBoundingClientRect()])
    .filter(([, box]) => box.width && Math.min(box.width, box.height) < 43.5).map(([text]) => text)"""


def test_the_policy_is_strict_and_only_the_dashboards_files_are_served(service):
    answer = service.http.get("/")
    policy = dict(rule.split(" ", 1) for rule in answer.headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}
    assert service.http.get("/", headers={"If-None-Match": answer.headers["etag"]}).status_code == 304
    for path in ("shared/__init__.py", "%2e%2e/app.py", "nothing.js"):
        assert service.http.get(f"/static/{path}").status_code == 404


def test_keys_and_a_service_that_goes_away(page, forgiven):
    forgiven.append("status of 401|ERR_INTERNET_DISCONNECTED")
    with idle_site(keyed=True) as site:
        job = site.client.submit(**workloads.tiny())
        page.goto(f"{site.url}/#/jobs/{job.id}")
        page.get_by_label("API key").fill("wrong-key")
        page.keyboard.press("Enter")
        expect(page.get_by_text("does not know that key")).to_be_visible()
        page.keyboard.type("right-key\n")
        expect(page.get_by_text("Signed in as team-a")).to_be_visible()
        page.reload()
        expect(page.get_by_text(job.id)).to_be_visible()
        assert ("right-key" in page.url, page.evaluate("localStorage.length")) == (False, 0)

        page.context.set_offline(True)
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("alert")).to_contain_text("The service cannot be reached")
        expect(page.get_by_text("did not work")).to_be_visible()
        page.context.set_offline(False)
        poll_now(page)
        expect(page.get_by_text("cannot be reached")).to_have_count(0)
        page.get_by_role("button", name="Forget key").click()
        expect(page.get_by_label("API key")).to_be_focused()
        expect(page.get_by_text(job.id)).to_have_count(0)


def test_every_page_has_the_owner_and_the_diagnosis_until_it_is_mended(page, idle, forgiven):
    forgiven.append("status of 404")
    batch = idle.client.submit_batch([workloads.tiny()])
    idle.stack.redis.config_set("maxmemory", int(idle.stack.redis.info("memory")["used_memory"] * 1.3))
    wrong = region(page, "What is wrong with the service")
    for path, text in [
        (["frontiers"], "paretoq frontier create"),
        (["frontiers", "none"], "No such frontier"),
        (["new"], "Drop a file"),
        (["jobs"], "No single jobs yet"),
        (["jobs", f"{batch.id}-0"], "no worker serves the batch queue"),
        (["jobs", "none"], "No such job"),
        (["batches", batch.id], "1 queued"),
        (["batches", "none"], "No such batch"),
        (["service"], "No worker is running"),
    ]:
        idle.open(page, *path)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.get_by_role("banner")).to_contain_text("Signed in as team-a" if idle.key else "Owner local")
        for fault in ("No scheduler runs", "No worker serves the long queue", "new work is refused"):
            expect(wrong).to_contain_text(fault)
    idle.stack.redis.config_set("maxmemory", 0)
    poll_now(page)
    expect(wrong).not_to_contain_text("new work is refused")


def test_a_phone_loses_nothing_and_has_room_to_tap(page, site):
    name = site.frontier("phone-" + "long" * 30, schedule={"cron": "0 2 29 2 *"}, shipped="beaten")
    site.generation(name, {"beaten": ROWS["beaten"]})
    site.generation(name, ROWS)
    batch = site.client.wait_batch(site.client.submit_batch([workloads.tiny(custom_id=MARKUP * 4)]))
    for path, query, last in [
        (["frontiers"], "", "3 of 4"),
        (["frontiers", name], "candidate=beaten&max.cost=20", "Beaten by 2"),
        (["jobs"], f"open={batch.id}", MARKUP),
        (["jobs", f"{batch.id}-0"], "", "Best value"),
        (["batches", batch.id], "", MARKUP),
        (["frontiers", name, "settings"], "", "Keep from generation"),
        (["frontiers", name, "history"], "candidate=beaten", "Generations"),
        (["frontiers", name, "compare"], "baseline=beaten&challenger=a/third", "compared exactly"),
        (["frontiers", name, "combine"], "escalate=accuracy", "has no results by case"),
        (["deliveries"], "", "Messages that have not arrived"),
        (["service"], "", "threads"),
        (["new"], "", "Pick at least one criterion"),
    ]:
        page.set_viewport_size({"width": 1280, "height": 800})
        site.open(page, *path, query=query)
        if path == ["new"]:
            page.get_by_label("File", exact=True).last.set_input_files(ROOT / "examples/prompts.csv")
        expect(page.locator("main")).to_contain_text(last)
        page.set_viewport_size({"width": 360, "height": 740})
        page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
        assert page.evaluate("[...document.querySelectorAll('td, dd')].filter(each => !each.checkVisibility())") == []
        assert page.evaluate(SMALL_TARGETS) == [], path


def test_workers_that_are_starting_are_no_fault_and_a_service_that_hangs_is_one(page):
    with idle_site(keyed=False, startup_s=600) as site:
        site.open(page, "service")
        expect(region(page, "Workers")).to_contain_text("They are starting")
        expect(page.get_by_text("No worker")).to_have_count(0)
        expect(page.get_by_text("No scheduler")).to_have_count(0)
        page.route("**/v1/status", lambda route: None)
        poll_now(page)
        expect(page.get_by_role("alert")).to_contain_text("The service is not answering")
        page.close()
