"""A frontier's page: its generations, their changes, and what it warns of. All data here is made up."""

import pytest
from playwright.sync_api import expect

import paretoq
from tests.browser import (
    CHOSEN,
    CRITERIA,
    DOMINATED,
    DOMINATED_BARS,
    FORMER,
    FRONT,
    MARKUP,
    ROWS,
    SHIPPED,
    TEMPLATE,
    check_names_stay_text,
    names,
    points,
    poll_now,
    region,
    row_of,
)
from tests.receiver import Receiver
from tests.stack import ROOT
from tests.waiting import eventually


def test_each_generation_is_shown_with_the_one_before_and_its_reasons(page, site):
    name = site.frontier("<i>browser #1 50%?", schedule={"cron": "0 2 29 2 *"}, shipped="beaten")
    site.generation(name, {"beaten": ROWS["beaten"], "gone": (0.1, 1, 9)})
    site.client.frontiers.remove(name, "gone")
    site.generation(name, ROWS)
    site.open(page, "frontiers")
    expect(page.get_by_role("row").filter(has_text=name)).to_contain_text("The shipped beaten is beaten")
    page.get_by_role("link", name=name).click()
    expect(page.get_by_text("0 2 29 2 * (UTC)")).to_be_visible()
    expect(page.get_by_text(f"The shipped beaten is beaten by {MARKUP} (accuracy +0.3, cost -2")).to_be_visible()
    left = [f"beaten is beaten by {MARKUP}", "gone is no longer among the candidates"]
    expect(page.locator(".left li")).to_have_text(left)
    expect(page.locator(".entered li")).to_have_text([f"{id} is new" for id in sorted([MARKUP, TEMPLATE, "a/third"])])
    for id, marks in (("beaten", ["shipped", "left"]), ("gone", ["left"]), (MARKUP, ["new"])):
        expect(row_of(page, id).locator(".tag")).to_have_text(marks)
    page.locator(".left").get_by_role("link", name=MARKUP).click()
    expect(region(page, MARKUP)).to_be_visible()
    drawn = points(page, "Trade-offs")
    assert (drawn[DOMINATED], drawn[SHIPPED], drawn[CHOSEN]) == ([[10, 0.6]], [[10, 0.6]], [[8, 0.9]])
    assert (sorted(drawn[FRONT]), sorted(drawn[FORMER])) == ([[0, 1 / 3], [2, 0.7], [8, 0.9]], [[1, 0.1], [10, 0.6]])
    volumes = [each.hypervolume for each in site.client.frontiers.history(name)]
    assert points(page, "Hypervolume over time") == [volumes[::-1]]

    page.get_by_role("button", name="Recompute").click()
    expect(region(page, "What changed")).to_contain_text("no change in the front since generation 2")
    expect(page.locator(".left li")).to_have_text(left)
    expect(row_of(page, MARKUP).locator(".tag")).to_have_text(["new"])

    site.generation(name, {MARKUP: (0.95, 8, 3)})
    poll_now(page)
    expect(row_of(page, MARKUP)).to_contain_text("0.95was 0.9")
    page.get_by_label("Generation", exact=True).select_option("1")
    expect(names(page)).to_have_text(["beaten", "gone"])
    assert (sorted(points(page, "Trade-offs")[FRONT]), points(page, "Trade-offs")[FORMER]) == (
        [[1, 0.1], [10, 0.6]],
        [],
    )
    page.get_by_label("Generation", exact=True).select_option("2")
    page.reload()
    expect(names(page)).to_have_text([MARKUP, TEMPLATE, "a/third", "beaten", "gone"])
    expect(row_of(page, MARKUP)).not_to_contain_text("0.95")
    expect(row_of(page, "beaten")).to_contain_text("earlier values")
    page.go_back()
    expect(names(page)).to_have_text(["beaten", "gone"])


def test_what_the_summaries_hide_is_still_told(page, site):
    two = {"accuracy": "maximize", "cost": "minimize"}
    name = site.frontier("quiet", two, max_size=3, reference={"accuracy": 0, "cost": 10})
    site.generation(name, {"a": (0.9, 5), "b": (0.5, 2), "dear": (0.99, 50), "poor": (0.1, 9)}, two)
    site.generation(name, {"dear": (0.92, 500)}, two)
    site.generation(name, {}, two)
    site.open(page, "frontiers", name)
    expect(page.locator(".moved li")).to_have_text(["dear (accuracy 0.99 to 0.92, cost 50 to 500)"])
    site.generation(name, {"near": (0.501, 2.1)}, two)
    poll_now(page)
    expect(region(page, "What changed")).to_contain_text("The whole front has 4, and had 3.")
    site.open(page, "frontiers", name, query="generation=1&max.accuracy=0.2")
    expect(page.get_by_text("None of the candidates shown is within the limits")).to_be_visible()


def test_names_stay_text(page, site):
    site.generation(name := site.frontier("names"), ROWS, metadata={MARKUP: MARKUP})
    site.open(page, "frontiers", name)
    check_names_stay_text(page)
    expect(region(page, "Other columns")).to_contain_text(MARKUP * 2)


def test_a_frontier_from_its_first_candidate_through_an_empty_generation_to_its_deletion(page, site, forgiven):
    forgiven.append("status of 404")
    site.open(page, "frontiers", name := site.frontier("growing"))
    expect(page.get_by_text("paretoq frontier add growing")).to_be_visible()
    site.client.frontiers.add(name, [{"id": "first", "values": dict.fromkeys(CRITERIA, 2**60 + 1)}])
    page.get_by_role("button", name="Recompute").click()
    expect(names(page)).to_have_text(["first"])
    expect(page.get_by_title(str(2**60 + 1))).to_have_count(3)
    site.client.frontiers.remove(name, "first")
    poll_now(page)
    expect(page.get_by_text("Candidates have changed since generation 1")).to_be_visible()
    page.get_by_role("button", name="Recompute").click()
    expect(region(page, "No candidates to show")).to_be_visible()
    expect(page.get_by_text("Candidates have changed")).to_have_count(0)
    assert len(points(page, "Hypervolume over time")[0]) == 2
    page.get_by_label("Generation", exact=True).select_option("1")
    expect(names(page)).to_have_text(["first"])
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("Delete frontier growing? Its candidates and its 2 generations")
    page.get_by_role("button", name="Yes, delete").click()
    expect(page.get_by_text("Deleted frontier growing.")).to_be_visible()
    with pytest.raises(paretoq.NotFound):
        site.client.frontiers.get(name)


def test_failed_runs_stale_values_warnings_and_deliveries_are_shown_until_they_are_mended(page, site):
    (folder := site.stack.settings["source_dir"] / f"nights-of-{site.key}").mkdir()
    criteria = {"accuracy": "maximize", "cost": "minimize"}
    with Receiver() as receiver:
        hooks = [receiver.hook("410") | {"events": ["frontier.failed"]}]
        name = site.frontier("sourced", criteria, source={"pattern": f"{folder.name}/night-*.csv"}, webhooks=hooks)
        job = site.client.wait(site.client.frontiers.recompute(name))
        site.open(page, "frontiers", name)
        expect(page.get_by_text(f"source_error: {job.error.message}").first).to_be_visible()
        expect(region(page, "Messages that have not arrived")).to_contain_text("410")
        page.get_by_text("Messages that have not arrived").click()
        page.get_by_role("button", name="Send again").click()
        expect(region(page, "Messages that have not arrived")).to_have_count(0)
        eventually(lambda: receiver.events("frontier.failed"))
    (folder / "night-1.csv").write_text(f"id,accuracy,cost\n{MARKUP},0.9,3\nlocal,0.5,1\nb,0.6,2\nc,0.7,4.27\nd,0.1,\n")
    (folder / "night-2.csv").write_text(f"id,accuracy,cost\n{MARKUP},,3\nb,0.6,2\n")
    (folder / "night-3.csv").write_text("id,accuracy,cost\nd,0.1,\n")
    page.get_by_role("button", name="Recompute").click()
    expect(region(page, "Stale, since a newer evaluation failed").get_by_role("link")).to_have_text([MARKUP])
    expect(row_of(page, MARKUP).locator(".tag")).to_have_text(["stale"])
    expect(region(page, "Warnings")).to_contain_text("night-3.csv has no usable row")
    expect(region(page, "Skipped")).to_contain_text("night-2.csv, line 2: accuracy is empty")
    expect(page.get_by_text("source_error")).to_have_count(0)


def test_verdicts_and_error_bars(page, site):
    name = site.frontier("noisy", {"solved": "maximize", "cost_cents": "minimize"}, confidence=0.95)
    site.client.frontiers.add(name, ROOT / "examples/cases.csv", candidate="model", case="case")
    site.generation(name, {})
    site.open(page, "frontiers", name)
    expect(row_of(page, "medium")).to_contain_text("beaten by small")
    [medium] = (each for each in site.client.frontiers.get(name).latest.verdicts if each.id == "medium")
    assert [x for x, _ in points(page, "Trade-offs")[DOMINATED_BARS][:2]] == medium.intervals["cost_cents"]
