"""Inspect's .eval files: a zip of JSON, compressed with Zstandard. It is given the shape of Inspect's .json logs."""

import io
import sys
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, ParetoqError, printable
from paretoq_specs.limits import MIB
from paretoq_tables.formats.json_text import read_json
from paretoq_tables.options import ReadOptions
from paretoq_tables.sources import Source

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


# A log's transcripts make up most of its size, so a part that is needed is never much larger than the whole.
_MOST_EXPANSION = 20
_SPARE_BYTES = 4 * MIB


def read_inspect_log(source: Source) -> Any:
    """The header, with the samples' summaries. The transcripts stay packed, unless only they hold the tokens."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            return _Log(archive, source).read()
    except ParetoqError:
        raise
    except Exception as error:  # whatever the zip or its compression raises
        raise InvalidInput(f"{source.label} is not a readable Inspect log ({printable(str(error)[:100])})") from None


class _Log:
    def __init__(self, archive: zipfile.ZipFile, source: Source) -> None:
        self._archive = archive
        self._source = source
        self._names = archive.namelist()
        self._unpacked = 0

    def read(self) -> dict[str, Any]:
        if "header.json" not in self._names:
            return {**self._member("_journal/start.json"), "status": "started"}
        log = dict(self._member("header.json"))
        samples = self._member("summaries.json") if "summaries.json" in self._names else []
        if not any("model_usage" in sample for sample in samples):  # early summaries have only the scores
            samples = [self._sample(name) for name in self._names if name.startswith("samples/")] or samples
        if "reductions.json" in self._names:
            log["reductions"] = self._member("reductions.json")
        return log | {"samples": samples}

    def _sample(self, name: str) -> dict[str, Any]:
        kept = ("id", "epoch", "scores", "metadata", "model_usage", "role_usage", "working_time", "error")
        return {key: value for key, value in self._member(name).items() if key in kept}

    def _member(self, name: str) -> Any:
        """zipfile stops at a member's declared size, so the declaration can be trusted."""
        source = self._source
        size = self._archive.getinfo(name).file_size
        self._unpacked += size
        if size > _MOST_EXPANSION * len(source.data) + _SPARE_BYTES:
            advice = "convert it with `inspect log convert --to json`"
            raise LimitExceeded(
                f"{source.label}: {printable(name)} unpacks to {size:,} bytes, which is too much; {advice}"
            )
        if size > source.limits.max_dataset_bytes or self._unpacked > 4 * source.limits.max_dataset_bytes:
            raise LimitExceeded(f"{source.label} unpacks to too much; raise PARETOQ_MAX_DATASET_BYTES")
        with self._archive.open(name) as member:
            data = member.read(size)
        return read_json(Source(source.label, "json", data, ReadOptions(source.limits, encoding="utf-8")))
