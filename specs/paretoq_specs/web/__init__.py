"""The plots, table and styles that the dashboard and `paretoq report` share.

A report joins the modules into one script by dropping their imports. So each import takes one line, and no two modules
declare the same name.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
