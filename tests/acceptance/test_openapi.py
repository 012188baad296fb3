import subprocess
import sys

from tests.stack import Stack


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(tmp_path):
    with Stack(execute_wait_s=0, precompile=False) as stack:
        stack.start("redis", "api")
        # Unfinished jobs would hold each generated `wait` for up to a minute.
        (tmp_path / "schemathesis.toml").write_text('[parameters]\n"query.wait" = 0\n')
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{stack.url}/openapi.json", "--seed", "1"]
        command += ["--checks", "not_a_server_error,status_code_conformance,response_schema_conformance"]
        command += ["--max-examples", "15", "--phases", "examples,coverage,fuzzing"]
        command += ["--suppress-health-check", "all"]
        # With an empty environment, since it searches that for proxies at each request.
        run = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True, timeout=300)
        assert run.returncode == 0, run.stdout[-5000:] + run.stderr[-2000:]
        assert "Traceback" not in stack.log("api")
