"""The bytes of a file or of standard input, and the text they spell."""

import codecs
import re
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.limits import Limits
from paretoq_specs.options import option
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import label_of

_FENCE = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)
# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@dataclass(eq=False)
class Source:
    label: str
    suffix: str
    data: bytes
    options: ReadOptions
    notes: list[str] = field(default_factory=list)

    @property
    def limits(self) -> Limits:
        return self.options.limits

    @cached_property
    def text(self) -> str:
        """The decoded text, with every line ending in a line feed."""
        text = self._decoded().lstrip("\ufeff").removesuffix("\x1a")
        if text.count("\0", 0, 4096) > 4:
            raise InvalidInput(f"{self.label} is not a text file; save it as CSV, JSON, YAML, xlsx or Parquet")
        if not text or text.isspace():
            raise InvalidInput(f"{self.label} is empty")
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        fenced = _FENCE.fullmatch(text)  # pasted from a chat or a page of Markdown
        return fenced[1] if fenced else text

    def _decoded(self) -> str:
        encoding = self.options.encoding or _wide_encoding(self.data)
        try:
            return self.data.decode(encoding or "utf-8")
        except LookupError:
            raise InvalidInput(f"there is no encoding {quote(encoding)}; name one such as cp1251") from None
        except UnicodeError:
            if encoding:
                raise InvalidInput(f"{self.label} is not valid {encoding}; save it again as UTF-8") from None
        self.notes.append(f"{self.label} is not UTF-8 and was read as Windows-1252; {option('encoding')} names another")
        data = self.data.removeprefix(codecs.BOM_UTF8)
        try:
            return data.decode("cp1252")
        except UnicodeError:  # five bytes have no meaning there
            return data.decode("latin-1")


def open_source(source: str | Path, options: ReadOptions) -> Source:
    """Only the string "-" is standard input; a Path is always a file."""
    most = options.limits.max_dataset_bytes
    if source == "-":
        label, suffix, data = "standard input", "", sys.stdin.buffer.read(most + 1)
    else:
        label, suffix = label_of(source), Path(source).suffix.lower().lstrip(".")
        try:
            with Path(source).open("rb") as file:
                data = file.read(most + 1)
        except (OSError, ValueError) as error:
            raise InvalidInput(f"cannot read {label}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > most:
        raise LimitExceeded(f"{label} is over {most:,} bytes; make it smaller, or raise PARETOQ_MAX_DATASET_BYTES")
    return Source(label, suffix, data, options)


def _wide_encoding(data: bytes) -> str | None:
    if marked := next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None):
        return marked
    # Without a mark, UTF-16 shows in the zero half of each digit and separator.
    even, odd = data[:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > min(len(data), 2000) / 6 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
