"""The stored form of a job's result: chunks, each of which turns into its piece of the JSON by itself.

Most are packed text. A long list of records is kept as columns, which are far smaller than its JSON. paretoq's own
client asks for the chunks as they are stored, so that nobody writes or parses that JSON.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from paretoq_runtime.packing import CHUNK_BYTES, compress, pack_chunks, unpack
from paretoq_specs import jsontext
from paretoq_specs.records import Records

# A body of this type is the chunks, each after its length.
MEDIA_TYPE = "application/vnd.paretoq.chunks"

# The first byte of a chunk that is no text. No JSON starts with either, and no Zstandard frame does.
_RECORDS = b"\x01"
_SEVERAL = b"\x02"
_LENGTH_BYTES = 4
_FEWEST_RECORDS = 200
_RECORDS_A_CHUNK = 100_000


class PackedResult(NamedTuple):
    json_bytes: int
    chunks: list[bytes]

    @classmethod
    def of_text(cls, text: bytes) -> "PackedResult":
        return cls(len(text), pack_chunks(text))

    @classmethod
    def of_output(cls, output: dict[str, Any]) -> "PackedResult":
        name = next((name for name, value in output.items() if _is_worth_columns(value)), None)
        if name is None:
            return cls.of_text(jsontext.dumps(output))
        members = list(output.items())
        place = list(output).index(name)
        before = jsontext.dumps({**dict(members[:place]), name: []}).removesuffix(b"]}")
        later_members = jsontext.dumps(dict(members[place + 1 :])).removeprefix(b"{")
        after = b"]" + (b"," if members[place + 1 :] else b"") + later_members

        chunks = [*pack_chunks(before), *_chunks_of_records(name, output[name]), *pack_chunks(after)]
        size = len(before) + _json_bytes(output[name]) + len(after)
        # A small result is one chunk, which is read together with its job.
        return cls(size, [_SEVERAL + b"".join(map(framed, chunks))] if size <= CHUNK_BYTES else chunks)


def text_of(chunk: bytes) -> bytes:
    """The chunk's piece of the result's JSON."""
    if chunk.startswith(_SEVERAL):
        return b"".join(map(text_of, _unframed(chunk[1:])))
    if not chunk.startswith(_RECORDS):
        return unpack(chunk)
    part = _RecordsChunk.of(chunk)
    return (b"," if part.start else b"") + part.records.as_json()[1:-1]


def framed(chunk: bytes) -> bytes:
    return len(chunk).to_bytes(_LENGTH_BYTES, "little") + chunk


def output_of(body: bytes) -> dict[str, Any]:
    """The result, from a body of MEDIA_TYPE."""
    chunks = list(_flattened(_unframed(body)))
    output: dict[str, Any] = jsontext.loads(b"".join(unpack(each) for each in chunks if not each.startswith(_RECORDS)))
    for part in (_RecordsChunk.of(each) for each in chunks if each.startswith(_RECORDS)):
        output[part.field] += part.records.tolist()
    return output


class _RecordsChunk(NamedTuple):
    """Some records of the list in the output's `field`, from number `start`."""

    field: str
    start: int
    records: Records

    def packed(self) -> bytes:
        """A line of JSON, and then the columns. The first mostly counts rows, so its steps compress well."""
        rising, other = self.records.fields.values()
        columns = np.array([np.diff(rising, prepend=0), other], "<i4")
        header = jsontext.dumps({"field": self.field, "start": self.start, "names": list(self.records.fields)})
        return _RECORDS + header + b"\n" + compress(columns.tobytes())

    @classmethod
    def of(cls, chunk: bytes) -> "_RecordsChunk":
        line, _, columns = chunk[1:].partition(b"\n")
        header = jsontext.loads(line)
        steps, other = np.frombuffer(unpack(columns), "<i4").reshape(2, -1)
        fields = dict(zip(header["names"], (steps.cumsum(), other), strict=True))
        return cls(header["field"], header["start"], Records(fields))


def _is_worth_columns(value: object) -> bool:
    return isinstance(value, Records) and all(
        len(column) >= _FEWEST_RECORDS and column.min() >= 0 and column.max() < 2**31
        for column in value.fields.values()
    )


def _chunks_of_records(field: str, records: Records) -> Iterator[bytes]:
    count = min(map(len, records.fields.values()))
    for start in range(0, count, _RECORDS_A_CHUNK):
        part = {name: column[start : start + _RECORDS_A_CHUNK] for name, column in records.fields.items()}
        yield _RecordsChunk(field, start, Records(part)).packed()


def _json_bytes(records: Records) -> int:
    """Without the brackets around them."""
    count = min(map(len, records.fields.values()))
    one_digit_each = len(jsontext.dumps(dict.fromkeys(records.fields, 0)))
    further_digits = sum(
        int(np.count_nonzero(column >= 10**power))
        for column in records.fields.values()
        for power in range(1, len(str(column.max())))
    )
    commas = count - 1
    return count * one_digit_each + further_digits + commas


def _unframed(body: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(body):
        length = int.from_bytes(body[start : start + _LENGTH_BYTES], "little")
        start += _LENGTH_BYTES + length
        yield body[start - length : start]


def _flattened(chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        yield from _unframed(chunk[1:]) if chunk.startswith(_SEVERAL) else [chunk]
