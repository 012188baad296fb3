"""The bytes of a file or of standard input, and the text they spell."""

import re
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from paretoq_specs.errors import InvalidInput, LimitExceeded, printable, quote
from paretoq_specs.limits import Limits
from paretoq_specs.options import option
from paretoq_tables.confinement import check_allowed
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import label_of

OPENING_BYTES = 1 << 20

_FENCE = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# A model's output may hold a terminal's escapes, and these do not make a file binary.
_WITHOUT_CONTROLS = bytes.maketrans(b"\a\b\x1a\x1b", b"    ")


@dataclass(frozen=True)
class HeldFile:
    """A file that is on no disk. Its name only labels it, and hints at its format."""

    name: str
    data: bytes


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
        if not text or text.isspace():
            raise InvalidInput(f"{self.label} is empty")
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        fenced = _FENCE.fullmatch(text)  # pasted from a chat or a page of Markdown
        return fenced[1] if fenced else text

    @cached_property
    def opening(self) -> str:
        """The text, or of a large file at least its start."""
        start = self.data[:OPENING_BYTES]
        is_large = len(self.data) > OPENING_BYTES
        # A blank start, or a fence of Markdown, means something only together with the rest.
        stands_alone = bool(start.strip()) and b"```" not in start
        if is_large and stands_alone and self._is_ascii:
            return replace(self, data=start).text
        return self.text

    def lines_in_utf8(self) -> bytes:
        """The text, with a line break after its last line too."""
        if self._is_ascii and self.data.endswith(b"\n"):
            return self.data
        return self.text.removesuffix("\n").encode(errors="replace") + b"\n"

    @cached_property
    def _is_ascii(self) -> bool:
        return self.options.encoding is None and self.data.isascii() and b"\0" not in self.data

    def _decoded(self) -> str:
        if self._is_ascii:
            return self.data.decode()
        import chardet

        sample = self.data.translate(_WITHOUT_CONTROLS)
        encoding = (
            self.options.encoding
            or chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)["encoding"]
        )
        advice = f"save it as UTF-8, or name its encoding with {option('encoding')}"
        if encoding is None:
            raise InvalidInput(f"{self.label} is not a text file in an encoding that can be told; {advice}")
        if encoding == "Windows-1252" and not self.options.encoding:
            self.notes.append(
                f"{self.label} is not UTF-8 and was read as Windows-1252; {option('encoding')} names another"
            )
        try:
            return self.data.decode(encoding)
        except LookupError:
            raise InvalidInput(f"there is no encoding {quote(encoding)}; name one such as cp1251") from None
        except UnicodeError:
            raise InvalidInput(f"{self.label} is not valid {printable(encoding)}; {advice}") from None


def open_source(source: str | Path | HeldFile, options: ReadOptions) -> Source:
    """Only the string "-" is standard input; a Path is always a file."""
    most = options.limits.max_dataset_bytes
    name = source.name if isinstance(source, HeldFile) else source
    label = label_of(name)
    suffix = Path(name).suffix.lower().lstrip(".")
    if not isinstance(source, HeldFile):
        check_allowed(source)
    if isinstance(source, HeldFile):
        data = source.data
    elif source == "-":
        label = "standard input"
        data = options.doubts.once(label, lambda: sys.stdin.buffer.read(most + 1))
    else:
        try:
            path = Path(source)
            # A pipe gives its bytes only once, and a doubt may have them read again.
            data = _bytes_of(path, most) if path.is_file() else options.doubts.once(path, lambda: _bytes_of(path, most))
        except (OSError, ValueError) as error:
            raise InvalidInput(f"cannot read {label}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > most:
        raise LimitExceeded(f"{label} is over {most:,} bytes; make it smaller, or raise PARETOQ_MAX_DATASET_BYTES")
    return Source(label, suffix, data, options)


def _bytes_of(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        return file.read(most + 1)
