"""The `paretoq` command in this process, which is a hundred times quicker than starting one."""

import io
import sys
from contextlib import chdir
from functools import cache
from subprocess import CompletedProcess
from unittest.mock import patch

import typer.main

import paretoq_cli
from paretoq_runtime.settings import process_settings

# Typer builds the parser of every command at each call, which takes longer than most commands do.
typer.main.get_command = cache(typer.main.get_command)


def run(*arguments, input="", cwd=".", as_one_stream=False):
    """With `as_one_stream`, standard output also has what went to standard error, as a terminal would."""
    words = ["paretoq", *map(str, arguments)]
    stdin = io.TextIOWrapper(io.BytesIO(input.encode()), "utf-8")
    stdout = io.TextIOWrapper(io.BytesIO(), "utf-8")
    errors = io.StringIO()
    stderr = stdout if as_one_stream else errors
    status = 0
    process_settings.cache_clear()  # a command reads its own environment, and leaves none behind
    with patch.multiple(sys, argv=words, stdin=stdin, stdout=stdout, stderr=stderr), chdir(cwd):
        try:
            paretoq_cli._run()
        except SystemExit as ending:
            status = int(ending.code)
        finally:
            process_settings.cache_clear()
    stdout.seek(0)
    return CompletedProcess(words, status, stdout.read(), errors.getvalue())
