"""The database's part of the service's status."""

from paretoq_frontiers import records
from paretoq_specs.errors import StoreUnavailable
from paretoq_specs.models import Finding, ServiceStatus
from paretoq_stores import Stores

_OVERDUE_S = 300


def schedule_lag_s(stores: Stores) -> float:
    """How long the most overdue schedule has not fired."""
    with stores.reading() as connection:
        soonest_ms = records.soonest_run_ms(connection)
    now_ms = stores.ledger.store.now_ms()
    return max(now_ms - (soonest_ms or now_ms), 0) / 1000


def with_database(stores: Stores, status: ServiceStatus) -> ServiceStatus:
    """`status` is what Redis knows."""
    if stores.database is None:
        return with_finding(status, Finding(level="ok", message="no database is named, so frontiers are not served"))
    try:
        lag_s = schedule_lag_s(stores)
    except StoreUnavailable as error:
        return with_finding(status, Finding(level="problem", message=f"no frontier can be used: {error}"))
    known = {
        "schedule_lag_s": max(status.schedule_lag_s, lag_s),
        "database_id": stores.ledger.database_record.identity(),
    }
    status = with_finding(status.model_copy(update=known), Finding(level="ok", message="the database answers"))
    if status.schedulers and lag_s > _OVERDUE_S:
        overdue = f"a schedule is {lag_s / 60:,.0f} minutes overdue; check that the schedulers reach the database"
        return with_finding(status, Finding(level="problem", message=overdue))
    return status


def with_finding(status: ServiceStatus, finding: Finding) -> ServiceStatus:
    warnings = status.warnings if finding.level == "ok" else [*status.warnings, finding.message]
    return status.model_copy(update={"findings": [*status.findings, finding], "warnings": warnings})
