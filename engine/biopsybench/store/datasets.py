"""Stored datasets."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, exists, select

from biopsybench.store.audit import note
from biopsybench.store.formats import PackedDataset, pack_dataset, summarise_dataset, unpack_dataset
from biopsybench.store.items import Item, Items, checked_name
from biopsybench.store.schema import items, revisions

if TYPE_CHECKING:
    from biopsybench.tables.dataset import Dataset
    from biopsybench.tables.schema import OutcomeKind


@dataclass(frozen=True)
class DatasetInfo(Item):
    hash: str
    rows: int
    outcome_kind: "OutcomeKind"
    origin: str = ""


def read_dataset(connection: Connection, id: str) -> PackedDataset:
    return PackedDataset(
        *connection.execute(select(revisions.c.body, revisions.c.blob).where(revisions.c.item_id == id)).one()
    )


class Datasets(Items):
    def add_dataset(self, dataset: "Dataset") -> str:
        """Store a dataset and return its id. Adding the same one again, under the same name, stores nothing more."""
        packed, summary = pack_dataset(dataset), summarise_dataset(dataset)
        with self._writing() as connection:
            return self.add_packed_dataset(connection, packed, summary)

    def add_packed_dataset(self, connection: Connection, packed: PackedDataset, summary: dict[str, Any]) -> str:
        name = checked_name(packed.schema["name"])
        same = (items.c.kind == "dataset", items.c.name == name, items.c.summary["hash"].as_string() == summary["hash"])
        # The hash ignores who the patients are, and another installation's pseudonyms would never match ours.
        same_cells = exists().where(revisions.c.item_id == items.c.id, revisions.c.blob == packed.cells)
        if known := connection.scalar(select(items.c.id).where(items.c.owner_id == self.person.id, *same, same_cells)):
            return known
        item = self._add_item(connection, "dataset", name, summary)
        self._add_revision(connection, item.id, packed.schema, packed.cells)
        note(connection, self.person.name, "uploaded", item, f"{summary['rows']:,} rows")
        return item.id

    def datasets(self) -> list[DatasetInfo]:
        """Return her datasets and those shared with her, newest first."""
        query = self._listing.add_columns(items.c.summary).where(items.c.kind == "dataset")
        with self._reading() as connection:
            return [DatasetInfo(*item, **summary) for *item, summary in connection.execute(query)]

    def dataset(self, id: str) -> "Dataset":
        """Everyone who opens a dataset gets the same object, so it must not be changed in place."""
        with self._reading() as connection:
            name = self._require(connection, id, kind="dataset").name

            def load() -> tuple["Dataset", int]:
                schema, cells = read_dataset(connection, id)
                dataset = unpack_dataset(PackedDataset(schema | {"name": name}, cells))
                return dataset, 2 * int(dataset.cells.memory_usage().sum())

            return self._store.cache.get(id, load)
