"""A report as one HTML file that loads nothing, and runs only the scripts that it was written with."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Mapping
from typing import Any

from paretoq_web import SHARED

_LIBRARIES = ("echarts.min.js", "preact.umd.js", "hooks.umd.js")
_IMPORT = re.compile(r'^import [^;]* from "\./([\w-]+\.js)";\n', re.MULTILINE)


def page_of(report: Mapping[str, Any]) -> bytes:
    """`report` is what report.js draws."""
    style = _text("style.css")
    script = _joined("report.js", set())
    library = "\n".join(_text(f"vendor/{name}") for name in _LIBRARIES)
    # With no "<" in it, the data can neither close its element nor open a comment.
    data = json.dumps(report, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    policy = (
        f"default-src 'none'; script-src {_hash(library)} {_hash(script)}; style-src {_hash(style)}; "
        "base-uri 'none'; form-action 'none'"
    )
    licences = "\n".join(_text(f"vendor/{name}") for name in ("NOTICE", "LICENSE", "LICENSE-d3", "LICENSE-preact"))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(report["title"])} · paretoq</title>
<style>{style}</style>
</head>
<body>
<main><noscript>This report needs JavaScript. Save it, and open it in a browser.</noscript></main>
<script type="application/json" id="data">{data}</script>
<script>{library}</script>
<script type="module">{script}</script>
<pre hidden>{html.escape(licences)}</pre>
</body>
</html>
""".encode(errors="backslashreplace")


def _joined(name: str, seen: set[str]) -> str:
    """A module without its imports, after the modules that it imports."""
    seen.add(name)
    text = _text(name)
    return "".join(_joined(each, seen) for each in _IMPORT.findall(text) if each not in seen) + _IMPORT.sub("", text)


def _text(name: str) -> str:
    return (SHARED / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
