"""The Celery settings that match the messages that the ledger's scripts publish."""

from typing import Any

from kombu import Queue

from paretoq_ledger.keys import BROKER
from paretoq_ledger.store import address_of
from paretoq_runtime.settings import Settings

TASK = "paretoq.claim"


def broker_settings(settings: Settings) -> dict[str, Any]:
    address = address_of(settings)
    url, options = address.for_celery()
    return {
        "broker_url": url,
        # Declaring a queue is a write, which a full Redis refuses. The scripts push to these lists by name.
        "task_queues": [Queue(name, no_declare=True) for name in ("short", "batch", "long")],
        "broker_use_ssl": address.tls or False,
        "broker_transport_options": {
            **options,
            "global_keyprefix": f"{settings.key_prefix}:{BROKER}",
            # A lost message is replaced by counting, so the broker need not track who holds which.
            "ack_emulation": False,
            "priority_steps": [0],
            "queue_order_strategy": "priority",
            "socket_timeout": 5,
            "socket_connect_timeout": 2,
            "socket_keepalive": True,
            "health_check_interval": 5,
        },
    }
