"""How long the pages of a large frontier take to open, each in a fresh browser context. It needs Chromium."""

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.measuring import header, median_of, row
from tests.browser import CHROMIUM, FLAGS
from tests.stack import Stack

GENERATIONS = 1000
CANDIDATES = 10_000
NAMES = ["error", "cost", "latency"]
# The page, what it says last, and how many plots it draws.
PAGES = {
    "the frontier": ("frontiers/large", "Choose a name to see who beats it", 3),
    "a candidate's history": ("frontiers/large/history?candidate=c0", "Lower is better", 3),
    "the first page": ("frontiers", "This morning", 0),
}
PAINTED = (
    "count => [...document.querySelectorAll('.plot')].filter(node => node.querySelector('canvas')).length >= count"
)


def build(client):
    """Every night measures ten of the candidates again."""
    chance = np.random.default_rng(0)

    def measured(numbers):
        return [{"id": f"c{at}", "values": dict(zip(NAMES, chance.random(3).round(5), strict=True))} for at in numbers]

    client.frontiers.put("large", [{"name": name, "direction": "minimize"} for name in NAMES])
    client.frontiers.add("large", measured(range(CANDIDATES)))
    for _ in range(GENERATIONS):
        client.frontiers.add("large", measured(chance.choice(CANDIDATES, 10, replace=False)))
        assert client.wait(client.frontiers.recompute("large")).status == "succeeded"


def main():
    with Stack() as stack, sync_playwright() as playwright:
        build(stack.start().client)
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        header(f"{GENERATIONS:,} generations of {CANDIDATES:,} candidates", "seconds, median of 5")
        for name, (path, text, plots) in PAGES.items():
            pages = [browser.new_page() for _ in range(5)]

            def open_page(path=path, text=text, plots=plots, pages=pages):
                page = pages.pop()
                page.goto(f"{stack.url}/#/{path}")
                page.get_by_text(text).first.wait_for()
                page.wait_for_function(PAINTED, arg=plots)
                page.close()

            row(name, median_of(open_page, 5)[0])


if __name__ == "__main__":
    main()
