"""Jobs and batches in the dashboard. All data here is made up."""

import json
import re
from datetime import UTC, datetime

import numpy as np
import pytest
from playwright.sync_api import expect

import paretoq
from paretoq_specs import catalog
from tests import workloads
from tests.browser import MARKUP, ROWS, downloaded, poll_now, region, tile


def answer(page, label):
    page.get_by_role("dialog").get_by_role("button", name=label).click()


def test_every_tool_has_a_view_of_its_result(page, site):
    expected = {
        "candidates-check": "compared exactly",
        "candidates-choose": re.compile("chosen row.*it gains.*cost by 7"),
        "dominance-compare": "incomparable",
        "front-confidence": "too few cases (5)",
        "evaluations-plan": "Evaluate next",
        "front-sort": "0, 1, 2",
        "fronts-compare": "66.7%",
        "hypervolume-compute": "up to -1, 11",
        "knapsack-01-solve": "Best value",
        "knapsack-choice-solve": "What each budget buys",
        "objectives-evaluate": "thorough",
        "pareto-front-find": "beaten by row",
        "policies-combine": "The best of each kind",
    }
    for (tool, version), manifest in catalog.manifests().items():
        for example in manifest["examples"]:
            site.open(page, "jobs", (job := site.client.submit(tool, version, example["input"])).id)
            expect(region(page, "About this job")).to_contain_text(job.id)
            site.client.wait(job)
            poll_now(page)
            expect(tile(page, "Status")).to_have_text("succeeded")
        expect(page.locator("main")).to_contain_text(expected[tool])
    site.generation(name := site.frontier("<i>of a job"), ROWS)
    site.open(page, "jobs", site.client.frontiers.get(name).last_run.job_id)
    expect(region(page, "Solutions")).to_contain_text(MARKUP)
    page.get_by_role("link", name="See its plots").click()
    expect(page.get_by_role("heading", name=name)).to_be_visible()


def test_a_large_result_is_shown_in_part_downloaded_whole_and_deleted_once_confirmed(page, site, forgiven):
    forgiven.append("status of 404")
    rows = np.random.default_rng(0).random((35_000, 2)).round(6).tolist()
    job = site.client.wait(
        site.client.submit("pareto-front-find", "2.0.0", {"criteria": workloads.minimised(2), "rows": rows})
    )
    assert job.result is None
    site.open(page, "jobs")
    page.get_by_role("row").filter(has_text=job.id).get_by_role("link").click()
    page.reload()
    result = site.client.result(job)
    expect(page.get_by_text(f"The first 50 of {len(result['excluded']):,}")).to_be_visible()
    expect(tile(page, "Queue")).to_have_text("long")
    expect(tile(page, "Attempts")).to_have_text("1")
    assert json.loads(downloaded(page, "Download result")) == result
    page.get_by_role("button", name="Delete").click()
    answer(page, "No, keep it")
    assert site.client.status(job).status == "succeeded"
    page.get_by_role("button", name="Delete").click()
    answer(page, "Yes, delete")
    expect(page.get_by_text(f"Deleted job {job.id}")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("No such job")).to_be_visible()


def test_a_partly_failed_batch_shows_its_failures_and_gives_its_results(page, site):
    late = workloads.tiny(custom_id=MARKUP, time_limit_s=1e-9)
    batch = site.client.wait_batch(site.client.submit_batch([*map(workloads.knapsack, range(30)), late]))
    site.open(page, "jobs")
    row = page.get_by_role("row").filter(has_text=batch.id)
    expect(row.locator(".status")).to_have_text("partly failed")
    row.get_by_role("link").click()
    expect(region(page, "Failures")).to_contain_text("timed_out: the job passed its time limit")
    lines = [json.loads(line) for line in downloaded(page, "Download results").splitlines()]
    assert [line["status"] for line in lines] == ["succeeded"] * 30 + ["failed"]
    region(page, "Jobs").get_by_role("button", name="Next").click()
    page.reload()
    expect(region(page, "Jobs").get_by_role("link")).to_have_text([*map(str, range(20, 30)), MARKUP])
    region(page, "Failures").get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(page.get_by_text("timed_out: the job passed")).to_be_visible()
    page.get_by_role("link", name=batch.id).click()
    page.get_by_role("button", name="Delete").click()
    answer(page, "Yes, delete")
    expect(page.get_by_text(f"Deleted batch {batch.id}")).to_be_visible()
    with pytest.raises(paretoq.NotFound):
        site.client.batch(batch)


def test_progress_is_live_and_cancelling_works_by_keyboard(page, site):
    job = site.client.submit(**workloads.volume(400, 11))
    site.open(page, "jobs")
    try:
        row = page.get_by_role("row").filter(has_text=job.id)
        cancel, bar = row.get_by_role("button", name="Cancel"), row.get_by_role("progressbar")
        cancel.focus()
        expect(bar).to_have_attribute("value", re.compile(r"\d"))
        before = bar.get_attribute("value")
        expect(page.get_by_text(site.client.submit(**workloads.tiny()).id)).to_be_visible()
        expect(bar).not_to_have_attribute("value", before)
        expect(cancel).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"Cancelled hypervolume-compute job {job.id}.")).to_be_visible()
        expect(row.locator(".status")).to_have_text("cancelled")
        assert site.client.status(job).status == "cancelled"
    finally:
        site.client.cancel(job)


def test_a_batch_folds_its_jobs_which_can_be_found_and_asks_before_it_is_cancelled(page, idle):
    older = idle.client.submit(**workloads.tiny())
    batch = idle.client.submit_batch([workloads.tiny(custom_id=f"<i>case {at}") for at in range(6000)])
    idle.open(page, "jobs")
    expect(region(page, "Single jobs").get_by_role("row").nth(1)).to_contain_text(older.id)
    page.get_by_role("button", name="6,000 jobs").click()
    fold = page.get_by_role("group", name=f"Jobs of batch {batch.id}")
    expect(fold.get_by_role("link")).to_have_text([f"<i>case {at}" for at in range(10)])
    for typed, found in (("CASE 3<", []), ("<i>case 5999", ["<i>case 5999"]), (older.id[:12], ["knapsack-01-solve"])):
        page.get_by_label("Find by id").fill(typed)
        expect(region(page, "Jobs found")).to_contain_text(found[0] if found else "No job matches")
        expect(region(page, "Jobs found").get_by_role("link")).to_have_text(found)
    page.go_back()
    expect(fold).to_be_visible()

    page.get_by_role("button", name=f"Cancel batch {batch.id}").dblclick()
    expect(page.get_by_role("dialog")).to_contain_text("6,000 of its 6,000 jobs will not finish")
    page.keyboard.press("Escape")
    assert idle.client.batch(batch).counts["queued"] == 6000
    page.get_by_role("button", name=f"Cancel batch {batch.id}").click()
    answer(page, "Yes, cancel")
    expect(page.get_by_text(f"Cancelled batch {batch.id}: 6,000 cancelled.")).to_be_visible()
    expect(region(page, "Batches").locator(".status").first).to_have_text("cancelled")


def test_cancel_hits_only_what_was_aimed_at(page, idle):
    def queued():
        return [job.id for job in idle.client.jobs(status="queued")]

    def centre(id):
        box = page.get_by_role("button", name=f"Cancel knapsack-01-solve job {id}").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    first, second, third = [idle.client.submit(**workloads.tiny()).id for _ in range(3)]
    idle.open(page, "jobs", query="status=queued")
    place, held = centre(third), []
    page.route("**/cancel", lambda route: held.append(route), times=1)
    page.mouse.click(*place)
    expect(page.get_by_role("button", name=third)).to_have_text("Cancelling…")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.get_by_text(f"Cancelled knapsack-01-solve job {third}.")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text=third)).to_contain_text("no longer in this list")
    page.mouse.dblclick(*place)
    assert queued() == [second, first]

    # A finger holds no rows. With the page's timers stopped, they have always only just moved.
    page.mouse.move(0, 0)
    expect(page.get_by_role("row").filter(has_text=third)).to_have_count(0)
    page.wait_for_timeout(500)
    page.evaluate("for (let id = setInterval(() => {}, 1e6); id; id--) clearInterval(id)")
    place, newer = centre(second), idle.client.submit(**workloads.tiny()).id
    poll_now(page)
    expect(page.get_by_text(newer)).to_be_visible()
    page.mouse.click(*place)
    expect(page.get_by_role("dialog")).to_contain_text(f"{newer}? The rows moved")
    answer(page, "No, keep it")
    assert queued() == [newer, second, first]


def test_times_are_the_services_and_a_queued_job_does_not_run(page, idle):
    job, leases = idle.client.submit(**workloads.tiny()), idle.stack.ledger().leases
    page.clock.set_system_time(datetime(2040, 1, 1, tzinfo=UTC))
    idle.open(page, "jobs", job.id)
    expect(tile(page, "Ran for")).to_have_text("\N{EN DASH}")
    leases.claim("token", "worker", ["short"])
    leases.crashed("token", "it was killed")
    ran = f"{round(idle.client.status(job).ran_s * 1000)} ms"
    expect(tile(page, "Ran for")).to_have_text(ran)
    expect(region(page, "About this job").locator("time").nth(1)).to_have_text(re.compile(r"^\d+ s ago$"))
    expect(tile(page, "Ran for")).to_have_text(ran)


def test_a_whole_custom_id_is_found_first(page, idle):
    idle.client.submit_batch([workloads.tiny(custom_id=f"run {at}") for at in (1, *range(100, 150))])
    idle.open(page, "jobs", query="find=run+1")
    expect(page.get_by_role("row").nth(1).get_by_role("link")).to_have_text("run 1")
