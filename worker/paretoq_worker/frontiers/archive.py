"""Whatever has been a solution, as it last was while it was one."""

from fractions import Fraction

from paretoq_specs.criteria import weights_of
from paretoq_specs.frontiers.settings import Document
from paretoq_specs.frontiers.standing import table_of
from paretoq_specs.settings import ACCEPTED
from paretoq_worker.measures.fitness import Scale
from paretoq_worker.measures.ranking import best_first


def updated_archive(archive: list[Document], solutions: list[Document], settings: Document) -> list[Document]:
    """Past `archive_size` the fittest stay, all measured on one scale: that of the archive itself."""
    members = list({candidate["id"]: candidate for candidate in archive + solutions}.values())
    if len(members) <= settings["archive_size"]:
        return members
    table = table_of(members, settings)
    scale = Scale(table.signs, table.bounds(), weights_of(settings.get("weights"), settings["criteria"], ACCEPTED))

    def exact(row: int) -> Fraction:
        return -scale.fitness(scale.normalized(table.row(row)))

    return [members[row] for row in sorted(best_first(scale.scores(table), settings["archive_size"], exact))]
