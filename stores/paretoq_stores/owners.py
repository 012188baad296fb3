"""Whether a service has several owners. Only its APIs need know the keys, so a worker asks the stores."""

from paretoq_frontiers import records
from paretoq_ledger.admission import names_several_owners
from paretoq_runtime.settings import Settings
from paretoq_stores import Stores


def has_several_owners(stores: Stores, settings: Settings) -> bool:
    if names_several_owners(settings):
        return True
    told_by_an_api = stores.ledger.admission.has_several_owners()
    if told_by_an_api is not None:
        return told_by_an_api
    with stores.reading() as connection:  # Redis has just been emptied
        return len(records.bytes_by_owner(connection)) > 1
