"""From a CSV file of 1,000,000 rows to its printed front."""

import socket
import subprocess

import numpy as np

from benchmarks.measuring import header, median_of, row
from tests.stack import PARETOQ, ROOT, Stack, environment


def main():
    with Stack() as stack, socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # a port on which the command finds no service
        file, rows = stack.folder / "large.csv", np.random.default_rng(0).random((1_000_000, 3)).tolist()
        file.write_text(
            "name,accuracy,latency,cost\n" + "".join(f"run-{n},{a!r},{b!r},{c!r}\n" for n, (a, b, c) in enumerate(rows))
        )
        command = [*PARETOQ, "front", file, "--max", "accuracy", "--min", "latency", "--min", "cost", "--id", "name"]

        def run(env):
            assert "of 1,000,000 rows on the front" in subprocess.check_output(command, env=env, text=True)

        alone = environment(port=held.getsockname()[1])
        small = [*PARETOQ, "front", ROOT / "examples/prompts.csv", "--max", "accuracy", "--min", "cost_usd"]
        seconds, _ = median_of(lambda: subprocess.check_output(small, env=alone), 11)
        print(f"30 rows with no service: {seconds:.2f} s.")
        header(f"{file.stat().st_size >> 20} MiB, 17 digits a cell", "seconds")
        row("no service", median_of(lambda: run(alone), 3)[0])
        stack.start().client.wait(
            stack.client.submit("front-sort", "1.0.0", {"criteria": [{"direction": "minimize"}], "rows": [[1]] * 6000})
        )
        row("a running service", median_of(lambda: run(environment(url=stack.url)), 3)[0])


if __name__ == "__main__":
    main()
