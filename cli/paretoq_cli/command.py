"""What the parser would let pass in silence."""

import math
from typing import Any

from typer.core import TyperCommand

from paretoq_specs.errors import InvalidInput

FLAG_ORDER = "paretoq.flags"


class Command(TyperCommand):
    """Refuses a second value for a flag that takes one, and remembers the order in which flags were typed."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, typed = self.make_parser(ctx).parse_args(args=list(args))
        ctx.meta[FLAG_ORDER] = [flag.opts[0] for flag in typed]
        rest = super().parse_args(ctx, args)
        for flag in typed:
            value = ctx.params.get(flag.name)
            if typed.count(flag) > 1 and not flag.multiple and not isinstance(value, bool):
                raise InvalidInput(f"{flag.opts[0]} is given twice; give it once, with commas between any values")
            if isinstance(value, float) and not math.isfinite(value):
                raise InvalidInput(f"{flag.opts[0]} is {value}; give a finite number")
        return rest
