"""How Chromium is started, for the tests and the screenshot."""

# Left alone, it calls its makers' servers at every start.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
