"""Celery workers, the scheduler, and the tools and solvers that they run."""
