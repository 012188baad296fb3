"""The `paretoq` command in this process, which is a hundred times quicker than starting one."""

import io
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import paretoq_cli
from paretoq_runtime.settings import process_settings


def run(*arguments, cwd="."):
    words = ["paretoq", *map(str, arguments)]
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    status = 0
    process_settings.cache_clear()  # a command reads its own environment, and leaves none behind
    with patch.object(sys, "argv", words), chdir(cwd), redirect_stdout(out), redirect_stderr(err):
        try:
            paretoq_cli._run()
        except SystemExit as ending:
            status = int(ending.code)
        finally:
            process_settings.cache_clear()
    out.seek(0)
    return CompletedProcess(words, status, out.read(), err.getvalue())
