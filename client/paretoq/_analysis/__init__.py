"""The functions that take data and return a typed result. Each has its own module, and takes the same steps.

1. Read: `loading.load` turns the data into a `Problem`.
2. Request: the function turns its arguments into a tool's input.
3. Solve: `solving.solve_groups` has a `Runner` run the tool, here or through a service.
4. Result: the function builds its `Result` from what was solved.
5. Display: a result describes itself as blocks, which `paretoq._display` shows.
"""
