"""`paretoq evaluate`: from raw test runs to objectives."""

import math
from typing import Annotated

import typer

from paretoq._cli.analysis import display
from paretoq._cli.analysis.loading import assignments, given
from paretoq._cli.analysis.options import Output
from paretoq._cli.analysis.saving import check_output, save
from paretoq._cli.terminal import Json, Url, print_json
from paretoq_specs.errors import InvalidInput, quote


def evaluate(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="promptfoo's JSON output, or an input of objectives-evaluate.")
    ],
    cost_per_1k_tokens: Annotated[
        float | None, typer.Option(min=0, metavar="PRICE", help="The price for candidates that have none.")
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="VALUES", help="What counts for fitness: accuracy=3,cost=1.")
    ] = None,
    output: Output = None,
    as_json: Json = False,
    url: Url = None,
) -> None:
    """Turn test runs into accuracy, latency, cost and robustness."""
    from paretoq._cli.service import connect

    check_output(output, file)
    shares = None if weights is None else dict(assignments(weights, "--weights"))
    if cost_per_1k_tokens is not None and not math.isfinite(cost_per_1k_tokens):
        raise InvalidInput("--cost-per-1k-tokens must be a finite number")
    with connect(url) as service:
        from paretoq_specs.readers import read_evaluation

        document = read_evaluation(file) | given(cost_per_1k_tokens=cost_per_1k_tokens, weights=shares)
        for candidate in () if "cost_per_1k_tokens" in document else document["candidates"]:
            if "cost_per_1k_tokens" not in candidate:
                raise InvalidInput(
                    f"candidate {quote(candidate['id'])} has no price; give one with --cost-per-1k-tokens"
                )
        result = service.run("objectives-evaluate", "1.0.0", document)
    ranked = sorted(result["candidates"], key=lambda candidate: -candidate["fitness"])
    names = list(ranked[0]["objectives"]) if ranked else []
    headers = ["id", *names, "fitness", "total_cost"]
    lines = [
        [entry["id"], *(entry["objectives"][name] for name in names), entry["fitness"], entry["total_cost"]]
        for entry in ranked
    ]
    if as_json:
        print_json(result)
    else:
        title = f"{display.counted(len(lines), 'candidate')}, fittest first"
        display.show(headers, lines, lambda line: [line[0], *(display.amount(value, 4) for value in line[1:])], title)
    if output:
        save(output, headers, lines)
