"""The body of a webhook, from what its script wrote down. It is the same for every attempt."""

from typing import Any
from urllib.parse import unquote

from paretoq_ledger.jobs import Failure
from paretoq_ledger.replies import Reply
from paretoq_specs import jsontext
from paretoq_specs.models import STATUSES
from paretoq_specs.sentences import as_code


def event_of(delivery: Reply) -> dict[str, Any]:
    """A worker words a generation's events itself, and stores their text and data in the field `told`."""
    worded = delivery.raw("told")
    text, data = jsontext.loads(worded) if worded else _text_and_data(delivery)
    return {"type": delivery["type"], "timestamp": delivery.time("created"), "text": text, "data": data}


def _text_and_data(facts: Reply) -> tuple[str, dict[str, Any]]:
    kind, _, encoded_name = facts["subject"].partition(":")
    name = unquote(encoded_name)
    error = Failure.of(facts.text("error"), facts["message"])
    cause = f" with {error.code}: {as_code(error.message, 300)}" if error else ""

    match facts["type"]:
        case "job.finished":
            custom_id = jsontext.loads(facts.raw("custom_id") or b"null")
            ended = facts["status"].replace("cancelled", "was cancelled")
            return f"Job {as_code(custom_id or name)} ({facts['tool']}) {ended}{cause}", {
                "id": name,
                "tool": facts["tool"],
                "version": facts["version"],
                "status": facts["status"],
                "error": error,
                "batch_id": facts.text("batch"),
                "custom_id": custom_id,
            }
        case "batch.finished":
            counts = {status: facts.count(status) for status in STATUSES}
            tally = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
            data = {"id": name, "status": "finished", "total": facts.count("total"), "counts": counts}
            return f"Batch {as_code(name)} has finished: {tally}", data
        case "frontier.failed":
            text = f"Frontier {as_code(name)}: the recomputation failed{cause}. The last generation stands"
            return text, {"frontier": name, "job_id": facts["job"], "error": error}
    if kind == "frontier":
        return f"This is a test of the webhooks of frontier {as_code(name)}", {"frontier": name}
    return "This is a test of a paretoq webhook", {}
