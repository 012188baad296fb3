"""What a frontier may be called."""

from paretoq_specs.errors import InvalidInput, quote


def check_name(name: str) -> None:
    if not 0 < len(name) <= 200 or not name.isprintable() or "/" in name or not name.strip(". "):
        raise InvalidInput.at(
            "/name", f"{quote(name)} cannot name a frontier; use up to 200 printable characters and no /"
        )
