"""The figures on a page are right, and are those that the commands print. All data here is made up."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

import paretoq
from paretoq_specs import digits
from tests import command_line
from tests.browser import FRONT, OPTION, downloaded, drop, names, plot, points, region, row_of, tile
from tests.stack import ROOT

TWO = {"accuracy": "maximize", "cost": "minimize"}
CASES = ROOT / "examples/cases.csv"
BY_CASE = ["--candidate", "model", "--case", "case", "--cluster", "topic", "--max", "solved", "--min", "cost_cents"]


@pytest.fixture(scope="module")
def noisy(site):
    name = site.frontier("by case", {"solved": "maximize", "cost_cents": "minimize"})
    site.client.frontiers.add(name, CASES, candidate="model", case="case", cluster="topic")
    site.generation(name, {})
    site.client.frontiers.ship(name, "small")
    site.generation(name, {})
    return name


@pytest.fixture
def command(site, monkeypatch):
    monkeypatch.setenv("PARETOQ_API_KEY", site.key)
    return lambda *words: command_line.run(*words, "--url", site.client._coroutines._http.url).stdout


def numbers_in(text):
    return re.findall(r"\d+(?:\.\d+)?", text)


def test_a_page_rounds_as_the_commands_do(page, site):
    chance = random.Random(0)
    cells = [0, 0.9995, 99.9999996, -0.125, "2/3", 1234567.891, 10**20, "1e-400", 2.5e-7, 0.1234565]
    cells += [chance.uniform(-1, 1) * 10 ** chance.randint(-9, 17) for _ in range(300)]
    site.open(page, "service")
    shown = page.evaluate(
        """async (cells) => {
            const {amount, brief, percent} = await import('./static/shared/numbers.js')
            return [cells.map((cell) => [amount(cell, 3), brief(cell)]), percent(0.9995), percent(0.95)]
        }""",
        cells,
    )
    in_full = map(digits.in_full_if_short, cells)
    marked = [text if digits.Figure(text, 500) == digits.Figure(text.value, 500) else f"≈{text}" for text in in_full]
    assert shown == [
        [[digits.amount(cell, 3), text] for cell, text in zip(cells, marked, strict=True)],
        "99.95%",
        "95%",
    ]


def test_a_jobs_page_has_the_tables_own_numbers_and_names(page, site, command):
    def open_job_of(*words):
        printed = command(*words)
        site.open(page, "jobs", next(site.client.jobs()).id)
        return printed

    printed = open_job_of(
        "knapsack", ROOT / "examples/projects.csv", "--weight", "weeks", "--value", "gain", "--capacity", 10
    )
    assert "Total gain: 102, using weeks 10 of 10" in printed
    expect(tile(page, "Best value")).to_have_text("102")
    expect(tile(page, "Weight")).to_have_text("10")
    assert all(name in printed for name in region(page, "Chosen items").locator("p").inner_text().split(", "))

    routes = ["--weight", "cost_usd", "--value", "solved", "--capacity", 20, "--one-per", "task", "--json"]
    answer = json.loads(open_job_of("knapsack", ROOT / "examples/routes.csv", *routes))
    expect(tile(page, "Weight")).to_have_text(str(answer["total_weight"]))
    expect(region(page, "Chosen items")).to_contain_text("triage")

    open_job_of("front", ROOT / "examples/prompts.csv", "--max", "accuracy", "--where", "accuracy < 0.95")
    expect(region(page, "Rows on the front")).to_contain_text("step-by-step-large")
    expect(page.get_by_text("Of prompts.csv. The job got 29 of the table's 30 rows.")).to_be_visible()

    open_job_of("front", CASES, *BY_CASE, "--confidence", 0.95)
    expect(region(page, "The rest of the result")).to_contain_text("clusteredtrue")


def test_limits_and_every_view_know_the_units(page, site):
    site.open(page, "frontiers")
    expect(page.get_by_role("link", name="New frontier")).to_be_visible()
    drop(page, "sized.csv", "name,params (M),wait,top1\na,22,200 ms,79%\nb,86,1.5 s,84%\nc,304,3 s,88%\n")
    for column, use in (("params (M)", "lower"), ("wait", "lower"), ("top1", "higher")):
        page.get_by_label(f"Use of {column}").select_option(f"{use} is better")
    page.get_by_role("button", name="Create frontier").click()
    expect(region(page, "Candidates").get_by_role("button", name="wait (s)")).to_be_visible()
    for label, typed, within in [
        ("params (M) at most", "30 M", ["a"]),
        ("params (M) at most", "0.1 B", ["a", "b"]),
        ("wait at most", "1500 ms", ["a", "b"]),
        ("top1 at least", "85%", ["c"]),
    ]:
        page.get_by_label(label).fill(typed)
        expect(names(page)).to_have_text(within)
        page.get_by_role("button", name="Clear limits").click()
    page.get_by_label("wait at most").fill("30 M")
    expect(page.get_by_text("M does not fit wait")).to_be_visible()


def test_changes_beyond_the_solutions_are_told_and_a_whole_name_is_found_first(page, site, command):
    name = site.frontier("wide", TWO)
    site.generation(name, {f"m{at}": (at, at) for at in range(300)}, TWO)
    site.generation(name, {"new": (250, 100)}, TWO)
    site.open(page, "frontiers", name)
    expect(page.locator(".left h3")).to_have_text(re.compile(r"Left \((\d+)\)"))
    latest = site.client.frontiers.get(name).latest
    beaten = {each.id for each in (*latest.changes, *latest.other_changes) if each.reason == "beaten"}
    assert beaten == {f"m{at}" for at in range(100, 251)}
    count = len(latest.left) + latest.others_left
    expect(page.locator(".left h3")).to_have_text(f"Left ({count})")
    assert f"and {count - 10} more left" in command("frontier", "show", name)
    page.get_by_label("Find by name").fill("m2")
    expect(names(page).first).to_have_text("m2")


def test_an_undecided_candidate_has_a_look_of_its_own(page, site, noisy):
    site.open(page, "frontiers", noisy)
    verdicts = {each.id: each.verdict for each in site.client.frontiers.get(noisy).latest.verdicts}
    assert {"on_front", "undecided"} <= set(verdicts.values())
    for id, verdict in verdicts.items():
        expect(row_of(page, id).locator(".key.undecided")).to_have_count(int(verdict == "undecided"))
    symbols = plot(page, "Trade-offs").evaluate(f"node => {OPTION}.series[{FRONT}].data.map(each => each.symbol)")
    assert {"diamond", None} == set(symbols)


def test_a_candidates_history_has_its_intervals_and_the_night_it_was_shipped(page, site, noisy, command):
    site.open(page, "frontiers", noisy, query="candidate=small")
    page.get_by_role("link", name="History").click()
    page.reload()
    entries = list(site.client.frontiers.history(noisy, "small"))
    line, bars = points(page, "solved")
    assert line == [[1, 0.66], [2, 0.66]]
    assert [end for _, end in bars[3:5]] == entries[1].intervals["solved"]
    assert plot(page, "solved").evaluate(f"node => {OPTION}.series[0].markLine.data.map(each => each.xAxis)") == [2]
    latest = region(page, "Generations").get_by_role("row").nth(1)
    shown = [number for cell in latest.get_by_role("cell").all()[3:] for number in numbers_in(cell.inner_text())]
    assert shown == numbers_in(command("frontier", "history", noisy, "small").splitlines()[-1])[-7:-1]


def test_two_candidates_get_the_gates_verdict_and_their_differing_cases(page, site, noisy):
    site.open(page, "frontiers", noisy, query="candidate=medium")
    page.get_by_role("link", name="Compare", exact=True).click()
    page.get_by_label("Loss allowed in cost_cents").fill("10%")
    page.reload()
    asked = ["--baseline", "small", "--challenger", "medium", "--epsilon", "cost_cents=10%"]
    headline, _, _, *lines = command_line.run("check", CASES, *BY_CASE, *asked).stdout.splitlines()
    expect(page.get_by_role("status")).to_contain_text(headline.partition(",")[0])
    for at in (0, 1):
        shown = region(page, "Criteria").get_by_role("row").nth(at + 1).inner_text()
        assert numbers_in(shown)[:6] == numbers_in(lines[at])[:6]
    flipped = json.loads(command_line.run("check", CASES, *BY_CASE, *asked, "--json").stdout)["criteria"][0]["flipped"]
    for way, cases in flipped.items():
        expect(page.get_by_role("heading", name=f"medium is {way} on {len(cases)} cases")).to_be_visible()
    expect(page.get_by_role("group", name="medium is worse").get_by_role("row").nth(1)).to_have_text(
        f"{flipped['worse'][0]}10"
    )


def test_combining_gives_the_commands_policy(page, site, noisy):
    site.open(page, "frontiers", noisy)
    page.get_by_role("link", name="Combine").click()
    page.get_by_label("cost_cents at most").fill("3")
    page.get_by_label("A cascade goes on by").select_option("solved")
    page.get_by_label("when that is below").fill("1")
    page.reload()
    expect(region(page, "The policy")).to_contain_text("use a cascade")
    reading = {"candidate": "model", "case": "case", "cluster": "topic", "maximize": "solved", "minimize": "cost_cents"}
    expected = paretoq.combine(CASES, **reading, at_most={"cost_cents": 3}, escalate_if="solved < 1")
    printed = next(line for line in str(expected).splitlines() if line.startswith("cascade"))
    assert numbers_in(region(page, "The policy").locator("dl").inner_text()) == numbers_in(printed)
    policy = json.loads(downloaded(page, "Download the policy"))
    assert paretoq.combine(CASES, **reading, apply=policy).estimate == expected.apply(CASES).estimate
    curves = paretoq.combine(CASES, **reading, escalate_if="solved < 1").curves
    drawn = points(page, "What each kind of policy buys")
    assert drawn[:3] == [
        [[each["estimate"][name] for name in ("cost_cents", "solved")] for each in own] for own in curves.values()
    ]
