"""A frontier's plots, limits, table and candidate card. All data here is made up."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import DOMINATED, FRONT, OPTION, names, painted, plot, points, region

TWO = {"top1": "maximize", "params": "minimize"}
# A front of 30, under it a chain in which each beats the next, and two with dots for names.
MODELS = {
    **{f"z-leader {at:02}": (70 + at, (at + 1) * 2_000_000) for at in range(30)},
    **{f"chain {at:03}": (69 - at / 10, 61_000_000 + at) for at in range(260)},
    ".": (2, 70_000_000),
    "..": (1, 80_000_000),
}
COVERED = """card => [...document.querySelectorAll('a, button, select, input')].filter(node => {
    const [a, b] = [node, card].map(each => each.getBoundingClientRect())
    const overlap = a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom
    return overlap && a.width && !card.contains(node)
}).map(node => node.outerHTML)"""


@pytest.fixture(scope="module")
def models(site):
    site.generation(name := site.frontier("models", TWO), MODELS, TWO)
    return name


def test_limits_typed_or_dragged_filter_everything(page, site, models):
    site.open(page, "frontiers", models)
    most = page.get_by_label("params at most")
    most.fill("30,000")
    expect(page.get_by_text("A comma could mean")).to_be_visible()
    expect(names(page)).to_have_count(20)
    most.fill("30 M")
    expect(page.get_by_text("A comma could mean")).to_have_count(0)
    expect(names(page)).to_have_text([f"z-leader {at:02}" for at in range(14, -1, -1)])
    expect(region(page, "Limits")).to_contain_text("highest top1z-leader 14 (84)")
    assert [len(each) for each in points(page, "Trade-offs")[:2]] == [0, 15]
    assert [len(each) for each in points(page, "All criteria")[:2]] == [0, 15]
    page.get_by_label("top1 at least").fill("80%")
    expect(page.get_by_text("Which number is 80% among these values?")).to_be_visible()
    page.get_by_role("button", name="80", exact=True).click()
    expect(names(page)).to_have_count(5)
    page.get_by_role("button", name="Clear limits").click()

    axes = plot(page, "All criteria")
    axes.scroll_into_view_if_needed()
    where = """(node, [value, axis]) => {
        const {coordinateSystem} = echarts.getInstanceByDom(node).getModel().getComponent('parallel')
        const [x, y] = coordinateSystem.dataToPoint(value, axis)
        const box = node.getBoundingClientRect()
        return [box.x + x, box.y + y]
    }"""

    def drag(axis, start, end):
        page.mouse.move(*axes.evaluate(where, [start, axis]))
        page.mouse.down()
        page.mouse.move(*axes.evaluate(where, [end, axis]), steps=5)
        page.mouse.up()

    drag("dim0", 45, 65)
    expect(page.get_by_label("top1 at most")).to_have_value(re.compile(r"^6[45]"))
    low, high = (float(page.get_by_label(f"top1 at {side}").input_value()) for side in ("least", "most"))
    within = [list(row[::-1]) for row in MODELS.values() if low <= row[0] <= high]
    drawn = points(page, "Trade-offs")
    assert (44 < low < 46, drawn[FRONT], drawn[DOMINATED]) == (True, within[:1], within[1:])
    page.get_by_role("button", name="Clear limits").click()
    plot(page, "All criteria")
    drag("dim1", 11_000_000, 21_000_000)
    expect(names(page)).to_have_text([f"z-leader {at:02}" for at in range(9, 4, -1)])


def test_the_address_holds_the_view(page, site, models):
    site.open(page, "frontiers", models)
    page.get_by_label("X axis", exact=True).select_option("top1")
    page.get_by_label("Log scale for the X axis").check()
    page.get_by_label("top1 at least").press_sequentially("50.5")
    page.get_by_label("Find by name").fill("chain")
    page.get_by_role("button", name="top1", exact=True).press("Enter")
    page.get_by_role("button", name="top1", exact=True).press("Enter")
    page.get_by_role("button", name="Next").click()
    names(page).first.press("Space")
    page.reload()
    expect(names(page).first).to_have_text("chain 165")
    expect(region(page, "chain 165")).to_be_visible()
    assert plot(page, "Trade-offs").evaluate(f"node => {OPTION}.xAxis.map(x => [x.type, x.name])") == [
        ["log", "top1 (higher is better)"]
    ]
    for _ in range(6):
        page.go_back()
    expect(page.get_by_label("top1 at least")).to_have_value("")
    expect(names(page).first).to_have_text("z-leader 29")
    expect(page.get_by_label("Log scale for the X axis")).to_be_checked()


@pytest.mark.parametrize("width", [1280, 800])
def test_the_card_lists_every_rival_covers_nothing_and_closes_on_escape(page, site, models, width):
    page.set_viewport_size({"width": width, "height": 720})
    site.open(page, "frontiers", models, query="candidate=..")
    rivals = region(page, "Beaten by").get_by_role("link")
    page.get_by_role("button", name="Show more of the 91 others").click()
    expect(rivals).to_have_text(list(MODELS)[:-1])
    for place in (0, 600, 5000):
        page.evaluate(f"scrollTo(0, {place})")
        assert region(page, "..").evaluate(COVERED) == []
    rivals.last.click()
    expect(region(page, ".").get_by_role("region", name="Beats").get_by_role("link")).to_have_text([".."])
    page.keyboard.press("Escape")
    expect(region(page, ".")).to_have_count(0)


def test_search_and_links_reach_candidates_that_were_thinned_away(page, site):
    site.generation(name := site.frontier("many", TWO), {f"row {at:05}": (-at, at + 1) for at in range(15_000)}, TWO)
    site.open(page, "frontiers", name)
    expect(page.get_by_text("Showing 5,000 of 15,000")).to_be_visible()
    page.get_by_label("Find by name").fill("ROW 0777")
    expect(names(page)).to_have_text([f"row 0777{at}" for at in range(10)])
    for at in (2, 3):
        site.open(page, "frontiers", name, query=f"candidate=row+0000{at}")
        expect(region(page, f"row 0000{at}")).to_contain_text(f"Beaten by {at}")


def test_twelve_like_names_stay_apart_and_the_name_column_stays_in_view(page, site):
    long = "a_very_long_name_of_a_measure_that_goes_on_{}_and_on_for_a_good_while_longer_still"
    criteria = dict.fromkeys(
        [*(f"latency_p{p}_ms" for p in (10, 25, 50, 75, 90, 95, 98, 99, 999, 9999)), *map(long.format, "xy")],
        "minimize",
    )
    rows = {"a" * 300: range(1, 13), "b": range(12, 0, -1)}
    site.generation(name := site.frontier("wide", criteria), rows, criteria)
    page.set_viewport_size({"width": 700, "height": 900})
    site.open(page, "frontiers", name)
    labels = plot(page, "All criteria").evaluate(f"node => {OPTION}.parallelAxis.map(axis => axis.name)")
    assert [label.replace("\n", "") for label in labels[:10]] == list(criteria)[:10]
    assert len(set(labels)) == 12
    table = page.get_by_role("group", name="Table of candidates")
    before = names(page).last.bounding_box()["x"]
    assert table.evaluate("node => { node.scrollLeft = 9999; return node.scrollLeft }") > 300
    assert names(page).last.bounding_box()["x"] == before
    assert page.evaluate("document.documentElement.scrollWidth") <= 700


def test_one_criterion_is_a_ranking(page, site):
    criteria = {"score": "maximize"}
    site.generation(name := site.frontier("one", criteria), {"low": [1], "{a|high}": [3], "middle": [2]}, criteria)
    site.open(page, "frontiers", name)
    assert points(page, "Ranking")[:2] == [[[2, 1], [1, 2]], [[3, 0]]]
    assert {"low", "{a|high}", "middle"} <= set(painted(page, "Ranking"))
