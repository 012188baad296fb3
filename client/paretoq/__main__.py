"""`python -m paretoq` is the `paretoq` command. Nothing in the library imports this."""

from paretoq_cli import main

if __name__ == "__main__":
    main()
