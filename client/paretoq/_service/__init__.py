"""The clients of a service. Each method is written once, as a coroutine, and `Client` runs those without a loop."""
