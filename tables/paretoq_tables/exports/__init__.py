"""What is known of other tools' files: tables of runs, and the evaluation tools listed here."""

from typing import Any

from paretoq_tables.exports.evaluations import Evaluator
from paretoq_tables.exports.gepa import GEPA
from paretoq_tables.exports.inspect_ai import INSPECT
from paretoq_tables.exports.lm_eval import LM_EVAL
from paretoq_tables.exports.promptfoo import PROMPTFOO

EVALUATORS = [PROMPTFOO, INSPECT, LM_EVAL, GEPA]


def evaluator_of(tree: Any) -> Evaluator | None:
    return next((each for each in EVALUATORS if each.recognises(tree)), None)
