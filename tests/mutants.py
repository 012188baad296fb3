"""Good documents with something odd in them."""

import copy
import json

from tests.unit.tool_inputs import seeded

ODD = [
    None, True, False, 0, 1, 2, -1, 2.0, -0.0, 0.5, 5e-324, 1e22, 1.7e308, -1.7e308, 2**53 + 1, 2**63, 2**64, 10**127,
    "", "0", "1/3", "1e400", "-1e400", "1e-400", "cost", "maximize", "estimate", "hypervolume", "metrics", "success",
    "\0é~/", [], [[]], [0], [1, 2], ["1e400", "1e-400"], {}, {"cost": 1}, {"0": None},
    {"rows": [], "sets": [{"rows": 1}]},
]  # fmt: skip


def mutants(document, schema, count):
    """The document with a value or two swapped, dropped or added, anywhere in it."""
    fields = list(schema["properties"])
    for rng in seeded(count):
        holder = [json.loads(json.dumps(document))]
        for _ in range(rng.choice([1, 1, 2])):
            places, pending = [], [holder]
            for node in pending:
                keys = list(node) if isinstance(node, dict) else range(len(node))
                places += [(node, key) for key in keys]
                pending += [node[key] for key in keys if isinstance(node[key], dict | list)]
            (node, key), odd, roll = rng.choice(places), copy.deepcopy(rng.choice(ODD)), rng.random()
            if roll < 0.1 and node is not holder:
                del node[key]
            elif roll < 0.25 and isinstance(holder[0], dict):
                holder[0][rng.choice(fields)] = odd
            else:
                node[key] = odd
        yield holder[0]
