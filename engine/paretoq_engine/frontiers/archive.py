"""Whatever has been a solution, as it last was while it was one."""

from paretoq_engine.frontiers.candidates import StoredCandidate, table_of
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.measures.best_few import best_first
from paretoq_engine.measures.fitness import FitnessScale


def updated_archive(
    archive: list[StoredCandidate], solutions: list[StoredCandidate], settings: FrontierSettings
) -> list[StoredCandidate]:
    """Past `archive_size` the fittest stay, all measured on one scale: that of the archive itself."""
    members = list({candidate["id"]: candidate for candidate in archive + solutions}.values())
    if len(members) <= settings.archive_size:
        return members
    table = table_of(members, settings)
    scale = FitnessScale(table.signs, table.bounds(), settings.weights)

    fittest = best_first(scale.scores(table), settings.archive_size, lambda row: -scale.fitness_of(table.row(row)))
    return [members[row] for row in sorted(fittest)]
