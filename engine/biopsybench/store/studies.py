"""Stored studies. A study holds its dataset's cases, so it is never more open than the dataset."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Select, func, insert, select

from biopsybench.errors import InputError
from biopsybench.store.access import NotFound
from biopsybench.store.datasets import Datasets
from biopsybench.store.formats import pack_result, unpack_result
from biopsybench.store.items import Item
from biopsybench.store.jobs import Jobs
from biopsybench.store.progress import Status
from biopsybench.store.schema import items, jobs, units
from biopsybench.studies.plan import Study

if TYPE_CHECKING:
    from biopsybench.studies.results import StudyResult
    from biopsybench.tables.schema import OutcomeKind

_datasets = items.alias("datasets")
_OUTCOME_KIND = _datasets.c.summary["outcome_kind"].as_string()
# Compressed JSON becomes lists of floats, and then a table.
_GROWTH_WHEN_OPENED = 15
_BYTES_A_SCORE = 15


@dataclass(frozen=True)
class StudyInfo(Item):
    dataset_id: str
    outcome_kind: "OutcomeKind"
    status: Status
    study: Study


class Studies(Datasets, Jobs):
    def submit_study(self, dataset_id: str, study: Study, name: str) -> str:
        from biopsybench.studies.units import expand

        dataset = self.dataset(dataset_id)
        work = [unit.model_dump() for unit in expand(dataset, study)]
        # Room for the results is set aside now, so that a study never fails for it after hours of work.
        expected = _BYTES_A_SCORE * len(dataset.cells) * study.split.repeats * len(study.models)
        with self._writing() as connection:
            id = self._add_study(connection, dataset_id, study, name, size=expected)
            self._enqueue(connection, id, work)
        return id

    def add_result(self, dataset_id: str, result: "StudyResult", name: str) -> str:
        """Store a study that is already finished, such as scores made elsewhere."""
        if result.dataset.hash != self.dataset(dataset_id).hash:
            raise ValueError("A result must be stored under the dataset whose cases it holds.")
        packed = [pack_result(each) for each in result.units]
        with self._writing() as connection:
            id = self._add_study(connection, dataset_id, result.study, name, size=sum(map(len, packed)))
            connection.execute(insert(jobs).values(item_id=id, status="finished", total=len(packed), done=len(packed)))
            for number, each in enumerate(result.units):
                values = {"unit": each.unit.model_dump(), "seconds": each.seconds, "result": packed[number]}
                connection.execute(insert(units), {"item_id": id, "number": number, **values})
        return id

    def studies(self, limit: int | None = 50, offset: int = 0, **filters: Any) -> list[StudyInfo]:
        """Return her studies and those shared with her, newest first. The filters are those of `_studies`."""
        with self._reading() as connection:
            return [_info(*row) for row in connection.execute(self._studies(**filters).limit(limit).offset(offset))]

    def count_studies(self, **filters: Any) -> int:
        with self._reading() as connection:
            counting = self._studies(**filters).with_only_columns(func.count()).order_by(None)
            return connection.execute(counting).scalar_one()

    def study(self, id: str) -> StudyInfo:
        with self._reading() as connection:
            if row := connection.execute(self._studies().where(items.c.id == id)).first():
                return _info(*row)
        raise NotFound

    def result(self, id: str) -> "StudyResult":
        """Everyone who opens a study gets the same object, so it must not be changed in place."""
        from biopsybench.studies.results import collect

        info = self.study(id)
        if info.status != "finished":
            raise InputError(f"This study has no results, because it is {info.status}. Choose a finished one.")

        def load() -> tuple["StudyResult", int]:
            with self._reading() as connection:
                self._require(connection, id)
                packed = connection.scalars(select(units.c.result).where(units.c.item_id == id)).all()
            dataset = self.dataset(info.dataset_id)
            size = _GROWTH_WHEN_OPENED * sum(map(len, packed)) + int(dataset.cells.memory_usage().sum())
            return collect(dataset, info.study, map(unpack_result, packed)), size

        return self._store.cache.get(id, load)

    def _studies(
        self,
        status: Status | tuple[Status, ...] | None = None,
        dataset_id: str | None = None,
        outcome_kind: "OutcomeKind | None" = None,
        search: str = "",
    ) -> Select[*tuple[Any, ...]]:
        query = (
            self._listing.add_columns(_datasets.c.id, _OUTCOME_KIND, jobs.c.status, items.c.summary)
            .join(_datasets, _datasets.c.id == items.c.parent_id)
            # The join is outer so that SQLite walks the newest items and stops at the limit, rather than sort them all.
            .outerjoin(jobs, jobs.c.item_id == items.c.id)
            .where(items.c.kind == "study")
        )
        if status:
            query = query.where(jobs.c.status.concat("").in_([status] if isinstance(status, str) else status))
        if dataset_id:
            query = query.where(items.c.parent_id == dataset_id)
        if outcome_kind:
            query = query.where(outcome_kind == _OUTCOME_KIND)
        if search:
            query = query.where(items.c.name.concat(" ").concat(_datasets.c.name).icontains(search, autoescape=True))
        return query

    def _add_study(self, connection: Connection, dataset_id: str, study: Study, name: str, size: int) -> str:
        item = self._add_item(connection, "study", name, study.model_dump(mode="json"), parent=dataset_id)
        self._hold_cases_of_parent(connection, item)
        self._charge(connection, item.id, size)
        return item.id


def _info(*row: Any) -> StudyInfo:
    *fields, study = row
    return StudyInfo(*fields, study=Study.model_validate(study))  # type: ignore[misc]
