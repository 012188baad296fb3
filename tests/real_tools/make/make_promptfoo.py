"""Run `python make_promptfoo.py` with promptfoo on PATH; writes ../promptfoo/, blanking paths and the mock's URL."""

import json
import os
import re
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

OUT = Path(__file__).resolve().parent.parent / "promptfoo"
PORT = 19310
COLOURS = {"grass": "green", "snow": "white", "coal": "black", "lemon": "yellow"}
ANSWERS = {  # None is an HTTP 400
    "gpt-4o": ["green", "white", "black", "It is yellow when ripe"],
    "gpt-4o-mini": ["green", "blue", "It is mostly black", "No idea, sorry about that"],
    "gpt-4.1-mini": ["green", None, "grey", None],
}


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model = request["model"]
        case = next(i for i, thing in enumerate(COLOURS) if thing in request["messages"][-1]["content"])
        text = ANSWERS[model][case]
        time.sleep(0.2 if model == "gpt-4o" else 0.05)
        if text is None:
            body = {"error": {"message": "Made-up bad request", "type": "invalid_request_error"}}
        else:
            sent, got = 100 + 10 * case, len(text)
            body = {
                "model": model,
                "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": sent, "completion_tokens": got, "total_tokens": sent + got},
            }
        self.send_response(400 if text is None else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


CONFIG = {
    "prompts": ["What colour is {{thing}}?"],
    "providers": [f"openai:chat:{model}" for model in ANSWERS],
    "defaultTest": {
        "assert": [
            {"type": "contains", "value": "{{colour}}", "metric": "correct", "weight": 3},
            {"type": "javascript", "value": "output.length < 10", "metric": "style"},
            {"type": "not-contains", "value": "sorry", "metric": "style"},
        ]
    },
    "derivedMetrics": [{"name": "blend", "value": "correct * 2 + style"}],
    "tests": [{"vars": {"thing": thing, "colour": colour}} for thing, colour in COLOURS.items()],
}
REPEAT = {**CONFIG, "providers": CONFIG["providers"][1:2], "tests": CONFIG["tests"][:2]}
RUNS = [
    (CONFIG, ["fresh.json", "fresh.jsonl"], []),
    (CONFIG, ["cached.json"], []),
    (REPEAT, ["repeat.json"], ["--repeat", "2", "--no-cache"]),
]

OUT.mkdir(exist_ok=True)
server = ThreadingHTTPServer(("127.0.0.1", PORT), Mock)
threading.Thread(target=server.serve_forever, daemon=True).start()
url, totals = f"http://127.0.0.1:{PORT}/v1", {}
with tempfile.TemporaryDirectory() as tmp:
    env = {f"PROMPTFOO_DISABLE_{what}": "1" for what in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")}
    env |= {"PATH": os.environ["PATH"], "HOME": tmp, "DO_NOT_TRACK": "1", "NO_COLOR": "1"}
    env |= {"OPENAI_API_KEY": "mock", "OPENAI_BASE_URL": url}
    # promptfoo may report that telemetry is off: send anything not meant for the mock to an unused port of ours.
    env |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{PORT + 1}") | {"NO_PROXY": "127.0.0.1"}
    for config, names, flags in RUNS:
        Path(tmp, "config.json").write_text(json.dumps(config))
        command = ["promptfoo", "eval", "-c", "config.json", "--no-table", *flags]
        command += [word for name in names for word in ("-o", name)]
        done = subprocess.run(command, cwd=tmp, env=env, capture_output=True, text=True, check=False)
        print(done.stdout, done.stderr)
        totals[Path(names[0]).stem] = {
            word: int(n) for n, word in re.findall(r"(\d+) (passed|failed|error)", done.stdout)
        }
        for name in names:
            text = Path(tmp, name).read_text().replace(tmp, "").replace(url, "")
            records = text.splitlines() if name.endswith(".jsonl") else [text]
            (OUT / name).write_text("".join(json.dumps(json.loads(r), separators=(",", ":")) + "\n" for r in records))
(OUT / "printed_totals.json").write_text(json.dumps(totals, indent=1) + "\n")
