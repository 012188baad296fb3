"""How often `front` and `check` are wrong on data that lies outside the textbook's assumptions."""

from concurrent.futures import ProcessPoolExecutor

from benchmarks.measuring import header
from tests.everyday_data import SAFE, UNCAPPED, at_the_gate, by_t_test, on_the_front, outcomes, twelve_clusters

# Apart from those of the tests, and from those that the method was tuned on.
SEEDS = range(1_000_000, 1_000_400)
DRAWS = SAFE | UNCAPPED


def measure(name):
    return [outcomes(DRAWS[name], ask, SEEDS) for ask in (on_the_front, at_the_gate)]


def main():
    header("data", "`front` wrong", "refused", "`check` wrong", "refused")
    with ProcessPoolExecutor() as pool:
        for name, found in zip(DRAWS, pool.map(measure, DRAWS), strict=True):
            print(f"| {name} |", *(f"{each['wrong']:.1%} | {each['refused']:.0%} |" for each in found), flush=True)
    for name, ask in (("front", on_the_front), ("check", at_the_gate), ("a t test", by_t_test)):
        print(f"18 points over 12 clusters, found by {name}: {outcomes(twelve_clusters, ask, SEEDS)['right']:.0%}")


if __name__ == "__main__":
    main()
