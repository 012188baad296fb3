"""The report, as headless Chromium shows it. All data here is made up."""

import csv
import random
from fractions import Fraction

import pytest
from playwright.sync_api import expect

import paretoq
from tests.browser import (
    CRITERIA,
    DOMINATED_BARS,
    FRONT,
    MARKUP,
    ROWS,
    TEMPLATE,
    check_names_stay_text,
    names,
    points,
    region,
)
from tests.stack import ROOT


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
    expect(region(page, "Beats").get_by_role("link")).to_have_text(["beaten"])
    region(page, "Beats").get_by_role("link").click()
    page.get_by_label("cost at most").fill("5")
    page.reload()
    expect(region(page, "Beaten by").get_by_role("link")).to_have_text([MARKUP, TEMPLATE])
    expect(names(page)).to_have_text([TEMPLATE, "a/third"])
    assert {url.partition("#")[0] for url in requests} == {(tmp_path / "report.html").as_uri()}
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert "unsafe" not in policy
    assert "not-for-sending" not in (tmp_path / "report.html").read_text()


def test_a_report_with_confidence_has_bars_and_verdicts(page, tmp_path):
    by = {"maximize": "solved", "minimize": "cost_cents", "candidate": "model", "case": "case"}
    result = paretoq.report(ROOT / "examples/cases.csv", **by, confidence=0.95, output=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("row", name="medium")).to_contain_text("beaten by small")
    bars = points(page, "Trade-offs")[DOMINATED_BARS]
    [medium] = (each for each in result.candidates if each["id"] == "medium")
    assert [point[0] for point in bars[:2]] == medium["intervals"][1]
    assert [point[1] for point in bars[3:5]] == medium["intervals"][0]


def test_a_large_report_keeps_the_front_and_says_what_it_thinned(page, service, tmp_path):
    rows = [[f"row-{at}", 0.5, 20 + at, 9] for at in range(8000)] + [[name, *row] for name, row in ROWS.items()]
    assert write_report(service, tmp_path, rows).returncode == 0
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("a sample of 3,000 of the 8,001 dominated rows")).to_be_visible()
    dominated, front, *_ = points(page, "Trade-offs")
    assert (len(dominated), len(front), max(dominated)) == (3000, 3, [8019, 0.5])
    names(page).last.click()
    expect(page.get_by_text("among the rows shown, which are a sample")).to_be_visible()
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


def test_rivals_and_the_best_within_limits_agree_with_brute_force(page, tmp_path):
    chance = random.Random(0)
    # No double tells the last three apart.
    cells = ["0.1", "1/5", "0.25", "0.33333333333333333333", "1/3", "0.33333333333333333334"]
    table = [{"id": f"row {at}", "a": chance.choice(cells), "b": str(chance.randint(1, 9))} for at in range(40)]
    paretoq.report(table, maximize="a", minimize="b", output=tmp_path / "report.html")
    rows = {each["id"]: (Fraction(each["a"]), Fraction(each["b"])) for each in table}

    def rivals(id, among):
        return {x for x in among if rows[x] != rows[id] and rows[x][0] >= rows[id][0] and rows[x][1] <= rows[id][1]}

    for id in list(rows)[:8]:
        page.goto(f"{(tmp_path / 'report.html').as_uri()}#/?candidate={id}")
        listed = region(page, id).get_by_role("region", name="Beaten by")
        listed.wait_for()
        assert set(listed.get_by_role("link").all_inner_texts()) == rivals(id, rows)
    page.get_by_label("Front only").check()
    for most, least in [("1/3", 3), (cells[3], 1), ("25%", 5)]:
        page.get_by_label("a at most").fill(most)
        page.get_by_label("b at least").fill(str(least))
        within = [id for id, (a, b) in rows.items() if a <= Fraction(most.replace("%", "/100")) and b >= least]
        best = {id for id in within if not rivals(id, within)}
        expect(region(page, "Limits")).to_contain_text(
            f"{len(within)} of 40 candidates within the limits, and {len(best)} "
        )
        assert set(names(page).all_inner_texts()) == best
        assert len(points(page, "Trade-offs")[FRONT]) == len(best)


def test_a_knapsacks_report_plots_its_curve(page, tmp_path):
    table = {"task": [MARKUP, MARKUP, "b"], "model": ["x", TEMPLATE, "x"], "<b>cost": [1, 3, 1], "gain": [5, 9, 2]}
    paretoq.report(table, weight="<b>cost", value="gain", capacity=3, one_per="task", output=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("The next step: <b>cost 4 (+1) buys gain 11 (+4)")).to_be_visible()
    assert points(page, "What each budget buys") == [[[2, 7], [4, 11]], [[2, 7]], [[4, 11]]]
    expect(region(page, "Rows to take")).to_contain_text(MARKUP)


def test_a_report_of_policies_plots_each_kind_and_shows_names_as_text(page, tmp_path):
    with (ROOT / "examples/cases.csv").open() as file:
        rows = [row | {"model": MARKUP + row["model"]} for row in csv.DictReader(file)]
    by = {"maximize": "solved", "minimize": "cost_cents", "candidate": "model", "case": "case"}
    result = paretoq.combine(rows, **by, route_by="topic", escalate_if="solved = 0")
    result.save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(region(page, "The answer")).to_contain_text(f"use a cascade: {result.policy['steps'][0]}, then")
    expect(region(page, "The answer")).to_contain_text("you can tell, at no cost, when solved = 0")
    plot = region(page, "What each kind of policy buys").locator("[_echarts_instance_]")
    series = plot.evaluate("(node) => echarts.getInstanceByDom(node).getOption().series")
    drawn = {each["name"]: [point["value"] for point in each["data"]] for each in series}
    assert len(drawn["candidates"]) == 5
    for kind, curve in result.curves.items():
        assert drawn[kind] == [[point["estimate"]["cost_cents"], point["estimate"]["solved"]] for point in curve]
