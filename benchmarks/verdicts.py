"""How often front-confidence is wrong and how much it decides, on made-up evaluations whose truth is known."""

import math
from concurrent.futures import ProcessPoolExecutor
from itertools import product

from benchmarks.measuring import header
from tests.simulation import KINDS, Setting, by_pairwise_tests, rates, six_models

CASES = (5, 10, 30, 100, 500, 2000)
# Candidates, and the runs of each setting that is not very large.
SIZES = {2: 400, 10: 100, 100: 60}
# Exact ties, ties that are nearly exact, and values spread over the kind's whole range.
GAPS = (0, 0.001, 1)


def runs_of(setting):
    return 20 if setting.candidates * setting.cases >= 20_000 else SIZES[setting.candidates]


def measure(setting):
    return rates(setting.draw, runs_of(setting))


def main():
    settings = [Setting(*each) for each in product(KINDS, SIZES, CASES, GAPS)]
    with ProcessPoolExecutor() as pool:
        found = dict(zip(settings, pool.map(measure, settings), strict=True))
    header("data", *(f"most wrong, {size}" for size in SIZES), *(f"decided, {cases}" for cases in CASES))
    for kind in KINDS:
        wrong = [max(found[Setting(kind, size, *each)][0] for each in product(CASES, GAPS)) for size in SIZES]
        decided = [found[Setting(kind, 2, cases, 1)][1] for cases in CASES]
        print(f"| {kind} |", *(f"{share:.1%} |" for share in wrong), *(f"{share:.0%} |" for share in decided))
    for size in SIZES:
        mine = [found[each] for each in settings if each.candidates == size and each.gap < 1]
        spread = [found[each][1] for each in settings if (each.candidates, each.cases, each.gap) == (size, 2000, 1)]
        print(f"{size} candidates: {sum(each[0] for each in mine) / len(mine):.2%} of runs on ties wrong;", end=" ")
        print(f"{sum(spread) / len(spread):.0%} decided when spread, at 2,000 cases")
    for setting, (wrong, _) in found.items():
        runs = runs_of(setting)
        if wrong > 0.05:
            noise = 3 * math.sqrt(0.05 * 0.95 / runs)
            print(
                f"{'BEYOND' if wrong > 0.05 + noise else 'Within'} noise of 5%: {wrong:.1%} of {runs} runs, {setting}"
            )
    print("Six models: {:.1%} of runs wrong, {:.1%} of verdicts decided".format(*rates(six_models, 1000)))
    pairwise = rates(Setting("binary", 10, 100, 0).draw, 400, by_pairwise_tests)[0]
    print(f"Pairwise 95% tests, ten tied candidates and 100 cases: {pairwise:.0%} of runs wrong")


if __name__ == "__main__":
    main()
