"""Run `python make_hyperfine.py` with hyperfine on PATH; writes ../hyperfine/, which holds nothing to blank."""

import subprocess
from pathlib import Path

OUT = Path(__file__).resolve().parent.parent / "hyperfine"
OUT.mkdir(exist_ok=True)
exports = ["--export-markdown", "results.md", "--export-json", "results.json"]
commands = ["sleep 0.02", "sleep 0.05", "seq 200000 | wc -l"]
subprocess.run(["hyperfine", "--runs", "5", *exports, *commands], cwd=OUT, check=True)
