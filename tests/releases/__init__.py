"""Programs written against each release, with what that release answered. All their data is made up.

A release's folder is recorded once, by `python -m tests.releases.NAME.record` on that release. What its programs ask,
and the answers that were recorded, are never edited again.
"""

import re

from paretoq_engine.frontiers import export

_VARYING = [
    (re.compile(r"\b[0-9a-f]{24}\b"), "<id>"),
    (re.compile(r"^[0-9a-f]{12}$"), "<webhook>"),
    (re.compile(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)$"), "<time>"),
]
# Wording is for people, and may improve.
_WORDING = {"detail", "message", "reason", "description", "semantics", "warnings", "findings"}
_TYPE_ONLY = {*_WORDING, "ran_s"}


# What was changed on purpose, with any step that it needs in the changelog: by place, the value that is right today.
_CHANGED = {
    "/choose small.csv --max accuracy --min cost --at-least accuracy=95% --at-most cost=2 --json/status": 3,
    "/signatures/check/baseline/default": "None",
    "/signatures/check/challenger/default": "None",
    "/signatures/check/confidence/default": "None",
}


def steady(value):
    """An answer without what differs from run to run: ids, times and wording."""
    if isinstance(value, dict):
        return {name: type(each).__name__ if name in _TYPE_ONLY else steady(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(steady, value))
    for pattern, mark in _VARYING if isinstance(value, str) else ():
        value = pattern.sub(mark, value)
    return value


def departures(found, recorded, place=""):
    """Where `found` breaks with what was recorded. A later release may add fields, and nothing else."""
    recorded = _CHANGED.get(place, recorded)
    if isinstance(recorded, dict) and recorded.get("format") == "paretoq-frontier":
        recorded = recorded | {"version": export.VERSION}  # a later export may be of a later version
    if isinstance(recorded, dict) and isinstance(found, dict):
        for name, value in recorded.items():
            yield from departures(found.get(name, "<missing>"), value, f"{place}/{name}")
    elif isinstance(recorded, list) and isinstance(found, list) and len(found) == len(recorded):
        for at, (ours, theirs) in enumerate(zip(found, recorded, strict=True)):
            yield from departures(ours, theirs, f"{place}/{at}")
    elif isinstance(recorded, float) and isinstance(found, float) and abs(found - recorded) <= 1e-12 * abs(recorded):
        return
    elif found != recorded or isinstance(found, bool) != isinstance(recorded, bool):
        yield f"{place}: {found!r}, and not {recorded!r}"
