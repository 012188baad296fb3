"""Making a frontier from a file in the browser. All data here is made up."""

from playwright.sync_api import expect

from tests.browser import DROP, FRONT, FRONT_BARS, MARKUP, drop, names, points, region, row_of
from tests.stack import ROOT
from tests.waiting import eventually

DROP_AT_ONCE = f"""new MutationObserver((_, observer) => {{
    if (!document.querySelector('.drop')) return
    observer.disconnect()
    ;({DROP})(['early.csv', []])
}}).observe(document, {{childList: true, subtree: true}})"""


def test_a_file_is_taken_from_the_moment_that_the_form_appears(page, site):
    page.add_init_script(DROP_AT_ONCE)
    site.open(page, "new")
    expect(page.get_by_role("alert").filter(has_text="early.csv is empty")).to_be_visible()


def test_a_dropped_file_becomes_a_frontier_and_another_adds_to_it(page, site):
    site.frontier("taken")
    left_by_others = {job.id for job in site.client.jobs(tool="file-read")}
    site.open(page, "frontiers")
    page.get_by_role("link", name="New frontier").click()
    expect(page.locator(".drop")).to_be_visible()
    drop(page, "empty.csv", "")
    expect(page.get_by_role("alert").filter(has_text="empty.csv is empty")).to_be_visible()
    drop(page, "<i>night.csv", f"name;accuracy;<b>cost\ncafé;0,9;8\n{MARKUP};0,7;2\nlost;;1\nworse;0,6;9\n", "cp1252")
    expect(region(page, "Warnings")).to_contain_text("<i>night.csv is not UTF-8")
    expect(page.get_by_text("empty.csv is empty")).to_have_count(0)
    expect(region(page, "Columns").get_by_role("row").nth(1)).to_contain_text(f"café · {MARKUP}")
    create = page.get_by_role("button", name="Create frontier")
    expect(create).to_be_disabled()
    page.get_by_label("Use of accuracy").select_option("higher is better")
    page.get_by_label("Use of <b>cost").select_option("lower is better")
    expect(region(page, "Skipped")).to_contain_text("line 4: accuracy is empty")
    expect(page.get_by_label("Name", exact=True)).to_have_value("<i>night")
    page.get_by_label("Recompute every night").check()
    page.get_by_text("The worst values that count").click()
    page.get_by_label("Worst accuracy").fill("0.5")
    page.get_by_label("Worst <b>cost").fill("20")
    page.get_by_label("Name", exact=True).fill("taken")
    create.click()
    expect(page.get_by_text("There is a frontier taken already")).to_be_visible()
    assert len(site.client.frontiers.get("taken").criteria) == 3
    page.get_by_label("Name", exact=True).fill("<i>new")
    expect(page.get_by_text("There is a frontier taken already")).to_have_count(0)
    create.click()
    expect(names(page)).to_have_text(["café", MARKUP, "worse"])
    assert sorted(points(page, "Trade-offs")[FRONT]) == [[2, 0.7], [8, 0.9]]
    made = site.client.frontiers.get("<i>new")
    assert (made.schedule["cron"], made.latest.reference) == ("0 2 * * *", {"accuracy": 0.5, "<b>cost": 20})

    page.get_by_role("link", name="Add a file").click()
    expect(page.locator(".drop")).to_be_visible()
    drop(page, "percent.csv", "id,accuracy,<b>cost\nbare,60,7\n")
    expect(region(page, "Warnings")).to_contain_text("accuracy is 60 in this file, but 0.7 to 0.9 on the front")
    drop(page, "more.json", '[{"id": "best", "accuracy": 0.95, "price": 7}]')
    expect(page.get_by_text('more.json has no column "<b>cost"')).to_be_visible()
    page.get_by_label("Column for <b>cost").select_option("price")
    page.get_by_role("button", name="Add and recompute").click()
    expect(page.get_by_text("Added 1 candidate to <i>new.")).to_be_visible()
    expect(names(page)).to_have_text(["best", MARKUP, "café", "worse"])
    eventually(lambda: {job.id for job in site.client.jobs(tool="file-read")} <= left_by_others)


def test_two_columns_may_name_a_candidate(page, site):
    site.open(page, "new")
    drop(page, "sizes.csv", "model,size,top1\nvit,224,80\nvit,384,83\n")
    page.get_by_label("Use of top1").select_option("higher is better")
    page.get_by_label("Named by", exact=True).select_option("model")
    page.get_by_label("Together with", exact=True).select_option("size")
    expect(page.get_by_text("2 candidates, named by model,size.")).to_be_visible()


def test_a_doubt_is_a_question_with_a_button_for_each_answer(page, site):
    site.open(page, "new")
    drop(page, "gaps.csv", "model,case,score\na,1,1\nb,1,1\nb,2,1\nb,3,0\n")
    page.get_by_label("Use of score").select_option("higher is better")
    page.get_by_label("Each row is one test").check()
    page.get_by_label("Candidate", exact=True).select_option("model")
    expect(page.get_by_role("alert").filter(has_text='"a" lacks 2 of 3 results')).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("--")
    page.get_by_role("button", name="Read it with each as the worst seen").press("Enter")
    expect(page.get_by_label("Missing results", exact=True)).to_have_value("worst")
    expect(page.get_by_text("2 candidates, named by model")).to_be_visible()


def test_results_by_case_get_verdicts(page, site):
    site.open(page, "new")
    page.locator("input[type=file]").set_input_files(ROOT / "examples/cases.csv")
    page.get_by_label("Use of solved").select_option("higher is better")
    page.get_by_label("Use of cost_cents").select_option("lower is better")
    expect(page.get_by_text('the id "tiny" is already on line 2')).to_be_visible()
    page.get_by_label("Each row is one test").check()
    expect(page.get_by_text("name their column with “Candidate”")).to_be_visible()
    page.get_by_label("Candidate", exact=True).select_option("model")
    expect(region(page, "Warnings")).to_contain_text('the cases are those of the column "case"')
    page.get_by_label("Test case", exact=True).select_option("case")
    page.get_by_role("button", name="Create frontier").click()
    expect(row_of(page, "medium")).to_contain_text("beaten by small")
    assert points(page, "Trade-offs")[FRONT_BARS]


def test_a_second_file_is_read_as_the_first_was(page, site):
    site.open(page, "new")
    drop(page, "runs.csv", "id,model,split,score\n1,a,test,0.5\n2,b,test,0.4\n3,b,train,0.9\n")
    page.get_by_label("Use of score").select_option("higher is better")
    page.get_by_label("Named by", exact=True).select_option("model")
    page.get_by_text("How to read it").click()
    page.get_by_label("Only rows where").fill("split = test")
    expect(page.get_by_text("2 candidates, named by model.")).to_be_visible()
    page.get_by_role("button", name="Create frontier").click()
    page.get_by_role("link", name="Add a file").click()
    expect(page.locator(".drop")).to_be_visible()
    drop(page, "more.csv", "id,model,split,score\n4,b,test,0.6\n5,a,train,1\n")
    expect(page.get_by_text("with “Named by” set to model, “Only rows where” set to split = test")).to_be_visible()
    page.get_by_role("button", name="Add and recompute").click()
    expect(names(page)).to_have_text(["b", "a"])
    expect(row_of(page, "a")).to_contain_text("0.5")


def test_a_failed_create_can_be_tried_again(page, site, forgiven):
    forgiven.append("ERR_FAILED")
    site.open(page, "new")
    drop(page, "twice.csv", "name,score\na,1\n")
    page.get_by_label("Use of score").select_option("higher is better")
    page.route("**/frontiers/twice/candidates*", lambda route: route.abort())
    page.route(
        "**/frontiers/twice", lambda route: route.abort() if route.request.method == "DELETE" else route.fallback()
    )
    page.get_by_role("button", name="Create frontier").click()
    expect(page.get_by_text("The service cannot be reached")).to_be_visible()
    page.unroute_all()
    page.get_by_role("button", name="Create frontier").click()
    expect(names(page)).to_have_text(["a"])
