"""Looking after a frontier from the browser, and the morning's summary. All data here is made up."""

import pytest
from playwright.sync_api import expect

from tests.browser import MARKUP, ROWS, drop, names, poll_now, region, row_of
from tests.receiver import Receiver

TWO = {"accuracy": "maximize", "cost": "minimize"}


def press(scope, label):
    scope.get_by_role("button", name=label).press("Enter")


def test_a_candidate_is_shipped_and_removed_from_its_card_by_keyboard(page, site):
    site.generation(name := site.frontier("kept"), ROWS | {"..": (0.1, 99, 9)})
    site.open(page, "frontiers", name)
    opener = page.get_by_role("button", name="beaten", exact=True)
    opener.press("Enter")
    expect(region(page, "beaten")).to_be_focused()
    region(page, "Beaten by").get_by_role("link").first.press("Enter")
    expect(region(page, MARKUP)).to_be_focused()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()

    opener.press("Enter")
    press(page, "Ship beaten")
    expect(row_of(page, "beaten").locator(".tag")).to_contain_text(["shipped"])
    page.get_by_role("button", name="..", exact=True).press("Enter")
    press(page, "Remove ..")
    press(page.get_by_role("dialog"), "No, keep it")
    assert site.client.frontiers.get(name).candidate_count == 5
    press(page, "Remove ..")
    press(page.get_by_role("dialog"), "Yes, remove")
    expect(names(page)).to_have_count(4)
    assert site.client.frontiers.get(name).shipped == "beaten"


def test_settings_change_only_what_was_edited_and_faults_name_their_field(page, site):
    name = site.frontier("set", TWO, epsilon=0.5, max_size=7)
    for accuracy in (0.1, 0.2, 0.3):
        site.generation(name, {"a": (accuracy, 1)}, TWO)
    site.open(page, "frontiers", name)
    page.get_by_role("link", name="Settings").click()
    page.reload()
    schedule = page.get_by_role("form", name="Schedule")
    schedule.get_by_label("When").fill("nightly")
    press(schedule, "Save")
    expect(schedule.get_by_role("alert")).to_contain_text("When, as a cron line: ")
    press(schedule, "Every night")
    schedule.get_by_label("Time zone").fill("Asia/Tokyo")
    page.keyboard.press("Enter")
    expect(schedule).to_contain_text("The next run is in")

    site.client.frontiers.update(name, max_size=9)
    page.get_by_role("form", name="Differences that do not matter").get_by_label("cost").fill("5%")
    page.keyboard.press("Enter")
    page.get_by_label("Days for which values count").fill("30")
    page.keyboard.press("Enter")
    expect(page.get_by_role("form", name="Runs").get_by_role("button", name="Save", exact=True)).to_be_disabled()

    page.get_by_label("Keep from generation").fill("3")
    press(page, "Prune")
    expect(page.get_by_role("dialog")).to_contain_text("2 generations before number 3? This cannot be undone.")
    press(page.get_by_role("dialog"), "Yes, prune")
    expect(region(page, "History")).to_contain_text("generations 3 to 3")
    stored = site.client.frontiers.get(name)
    assert stored.schedule == {"cron": "0 2 * * *", "timezone": "Asia/Tokyo"}
    assert (stored.epsilon, stored.max_size, stored.max_age_days) == ({"accuracy": "0.5", "cost": "5%"}, 9, 30)


@pytest.fixture(autouse=True)
def refusals_are_no_fault(forgiven):
    forgiven.append("status of 422")


def test_webhooks_are_added_edited_tested_and_removed_and_a_resent_message_is_not_yet_delivered(page, site):
    name = site.frontier("hooked", TWO)
    site.open(page, "frontiers", name, "settings")
    with Receiver() as receiver:
        page.get_by_label("Address").fill("https://unlisted.invalid/x")
        press(page, "Add webhook")
        expect(region(page, "Webhooks").get_by_role("alert")).to_contain_text("PARETOQ_WEBHOOK_HOSTS")
        page.get_by_label("Address").fill(receiver.hook("410")["url"])
        press(page, "Add webhook")
        page.get_by_label("the front changes").uncheck()
        page.get_by_label("a run fails").uncheck()
        press(page, "Test the webhooks")
        expect(region(page, "Messages that have not arrived")).to_contain_text("410")
    [hook] = site.client.frontiers.get(name).webhooks
    assert hook["events"] == ["frontier.shipped_beaten", "frontier.shipped_regressed", "frontier.shipped_missing"]

    site.open(page, "frontiers")
    region(page, "This morning").get_by_role("link", name="did not arrive").click()
    message = page.get_by_role("row").filter(has_text="frontier hooked")
    [delivery] = site.client.deliveries.all(frontier=name)
    being_sent = delivery.model_dump(mode="json") | {"status": "pending", "error": None, "was_resent": True}
    press(message, "Send again")
    expect(page.get_by_text("did not work")).to_be_visible()  # the receiver has gone
    expect(message).to_contain_text("failing")
    page.route(
        "**/deliveries?status=pending*",
        lambda route: route.fulfill(json={"deliveries": [being_sent], "next_cursor": None}),
    )
    poll_now(page)
    expect(message).to_contain_text("being sent again")
    page.unroute_all()
    site.client.deliveries.delete(delivery)

    site.open(page, "frontiers", name, "settings")
    press(page, "Remove the webhook")
    press(page.get_by_role("dialog"), "Yes, remove")
    expect(page.get_by_label("a run fails")).to_have_count(0)


def test_the_first_page_links_each_trouble_to_its_cause(page, site):
    site.generation(name := site.frontier("troubled", TWO), {"old": (0.5, 5), "new": (0.9, 1)}, TWO)
    site.client.frontiers.ship(name, "old")
    site.open(page, "frontiers", name)
    expect(names(page)).to_have_count(2)
    drop(page, "failed.csv", "id,accuracy,cost\nnew,,\nold,NaN,\n")
    expect(page.get_by_text("Every evaluation in this file failed")).to_be_visible()
    press(page, "Add and recompute")
    expect(row_of(page, "new").locator(".tag")).to_contain_text(["stale"])
    failed = site.client.wait(
        site.client.frontiers.recompute(site.frontier("unread", TWO, source={"pattern": "no.csv"}))
    )

    for cause, then in [
        ("the shipped old is missing and beaten", "Beaten by 1"),
        ("the values of 2 candidates are stale", "Stale, since a newer evaluation failed"),
        ("the last run failed", failed.id),
    ]:
        site.open(page, "frontiers")
        region(page, "This morning").get_by_role("link", name=cause).last.click()
        expect(page.locator("main")).to_contain_text(then)


def test_a_quiet_morning_says_so(page, idle):
    idle.frontier("quiet")
    idle.open(page, "frontiers")
    expect(region(page, "This morning")).to_contain_text("nothing is wrong")
