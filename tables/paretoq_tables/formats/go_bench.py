"""What `go test -bench` prints: a benchmark's name, its iterations, and then values, each followed by its unit."""

import re

from paretoq_specs.errors import InvalidInput
from paretoq_tables.formats.json_text import Record
from paretoq_tables.formats.records import sheet_of_records
from paretoq_tables.sheet import Numeral, Sheet
from paretoq_tables.sources import Source

GO_RESULT = re.compile(r"^Benchmark\S*[ \t]+\d+(?:[ \t]+[-+.\de]+[ \t]+[^\s\d]\S*)+[ \t]*$", re.MULTILINE)


def read_go_bench(source: Source) -> Sheet:
    records = []
    package = ""
    for number, line in enumerate(source.text.split("\n"), 1):
        if line.startswith("pkg: "):
            package = line.removeprefix("pkg: ").strip()
        elif GO_RESULT.fullmatch(line):
            name, iterations, *measurements = line.split()
            record = Record(name=name, package=package, iterations=Numeral(iterations))
            record.update(zip(measurements[1::2], map(Numeral, measurements[::2]), strict=True))
            record.line = number
            records.append(record)
    if not records:
        raise InvalidInput(f"{source.label} holds no result of a Go benchmark")
    if len({(each["name"], each["package"]) for each in records}) > len({each["name"] for each in records}):
        for record in records:
            record["name"] = f"{record['package']}.{record['name']}"
    sheet = sheet_of_records(records, source)
    if len({each["name"] for each in records}) < len(records):  # with -count
        sheet.roles = ("name", None)
    return sheet
