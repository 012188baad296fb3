"""All that paretoq keeps in Redis. Every change of state is one script under lua/; `keys` describes the layout."""

from paretoq_ledger.admission import Admission
from paretoq_ledger.batches import Batches
from paretoq_ledger.database_record import DatabaseRecord
from paretoq_ledger.datasets import Datasets
from paretoq_ledger.deliveries import StoredDeliveries
from paretoq_ledger.health import Health
from paretoq_ledger.jobs import Jobs
from paretoq_ledger.leases import Leases
from paretoq_ledger.recomputations import Recomputations
from paretoq_ledger.retention import Retention
from paretoq_ledger.store import Store
from paretoq_runtime.settings import Settings


class Ledger:
    """Safe to share between threads. A call raises `StoreUnavailable` if Redis is silent for `timeout_s`."""

    def __init__(self, settings: Settings, timeout_s: float = 10) -> None:
        self.store = Store(settings, timeout_s)
        self.health = Health(self.store, settings)
        self.admission = admission = Admission(self.store, settings)
        self.jobs = Jobs(self.store, admission)
        self.batches = Batches(self.store, admission, self.jobs)
        self.datasets = Datasets(self.store, admission)
        self.recomputations = Recomputations(self.store, admission)
        self.database_record = DatabaseRecord(self.store, admission)
        self.deliveries = StoredDeliveries(self.store, admission)
        self.leases = Leases(self.store, settings.lease_s)
        self.retention = Retention(self.store, settings.retention_s)
