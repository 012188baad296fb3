"""Inspect's .eval files: a zip of JSON, compressed with Zstandard. It is given the shape of Inspect's .json logs."""

import io
import sys
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, ParetoqError, printable
from paretoq_tables.formats.json_text import read_json
from paretoq_tables.options import ReadOptions
from paretoq_tables.sources import Source

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


def read_inspect_log(source: Source) -> Any:
    """The header, with the samples' summaries. The transcripts, which are most of the file, stay packed."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            names = set(archive.namelist())

            def member(name: str) -> Any:
                if archive.getinfo(name).file_size > source.limits.max_dataset_bytes:
                    raise LimitExceeded(f"{source.label}: {name} unpacks to too much; raise PARETOQ_MAX_DATASET_BYTES")
                return read_json(
                    Source(source.label, "json", archive.read(name), ReadOptions(source.limits, encoding="utf-8"))
                )

            log = (
                member("header.json")
                if "header.json" in names
                else {**member("_journal/start.json"), "status": "started"}
            )
            return {**log, "samples": member("summaries.json") if "summaries.json" in names else []}
    except ParetoqError:
        raise
    except Exception as error:  # whatever the zip or its compression raises
        raise InvalidInput(f"{source.label} is not a readable Inspect log ({printable(str(error)[:100])})") from None
