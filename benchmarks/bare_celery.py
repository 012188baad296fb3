"""Celery as it comes, with a task that does nothing."""

import os

from celery import Celery

app = Celery("bare", broker=os.environ["PARETOQ_REDIS_URL"], backend=os.environ["PARETOQ_REDIS_URL"])


@app.task
def nothing():
    return None
