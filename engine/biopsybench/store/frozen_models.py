"""Frozen models as records. A revision is a version, and the record's log lists its validations."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from biopsybench.errors import InputError
from biopsybench.frozen.files import write_model
from biopsybench.frozen.format import from_bytes
from biopsybench.frozen.held_out import Merit, merit
from biopsybench.frozen.validation import Prepared, validate
from biopsybench.store.items import MAX_NAME
from biopsybench.store.records import Record
from biopsybench.store.workspace import Workspace

if TYPE_CHECKING:
    from biopsybench.frozen.card import Card
    from biopsybench.frozen.model import FrozenModel
    from biopsybench.tables.dataset import Dataset

KIND = "frozen model"
_NO_PERMISSION = (
    "This model holds training cases, and their dataset is not here to say who may see them. "
    "Add that dataset, then delete the model and upload it again."
)


class Listing(BaseModel, frozen=True):
    """A record's body, which spares opening its file."""

    format: int = 1
    identity: str
    version: int
    data_hash: str


class Attempt(BaseModel, frozen=True):
    """A log entry. It holds no cases, and stays when its study is deleted."""

    format: int = 1
    number: int
    version: int
    study_id: str
    dataset: str
    dataset_hash: str
    rows: int
    left_out: int
    merit: Merit | None


@dataclass(frozen=True)
class Logged:
    model: Record
    author: str
    at: datetime
    attempt: Attempt


def listing(record: Record) -> Listing:
    return Listing.model_validate(record.body)


def keep_model(workspace: Workspace, model: "FrozenModel", name: str, dataset_id: str | None = None) -> Record:
    """Store a model under its training dataset, where that is here. Keeping it again cannot start a clean log."""
    for record in workspace.records(KIND):
        if record.access == "own" and listing(record).data_hash == model.card.data_hash:
            for version in workspace.revisions(record.id):
                if listing(version).identity == model.identity:
                    return version
    parent = dataset_id or next((each.id for each in workspace.datasets() if each.hash == model.card.data_hash), None)
    unshareable = _NO_PERMISSION if model.holds_cases and parent is None else ""
    return _save(workspace, model, name, parent=parent, unshareable=unshareable)


def add_version(workspace: Workspace, id: str, model: "FrozenModel") -> Record:
    latest = workspace.record(id)
    return _save(workspace, model.but(version=listing(latest).version + 1), latest.name, id=id)


def _save(workspace: Workspace, model: "FrozenModel", name: str, **place: Any) -> Record:
    body = Listing(identity=model.identity, version=model.card.version, data_hash=model.card.data_hash).model_dump()
    return workspace.save_record(KIND, name, body, blob=write_model(model), holds_cases=model.holds_cases, **place)


def open_model(workspace: Workspace, record: Record) -> "FrozenModel":
    return from_bytes(workspace.blob(record.id, record.revision) or b"")


def source_datasets(workspace: Workspace, card: "Card") -> dict[str, "Dataset"]:
    """Return, by hash, the datasets that a model learned from, as far as this person may see them."""
    ids = {each.hash: each.id for each in workspace.datasets()}
    return {each.hash: workspace.dataset(ids[each.hash]) for each in card.sources if each.hash in ids}


def validation_log(workspace: Workspace, record: Record) -> list[Logged]:
    """Return, oldest first, the validations of every model from the same data: trying another model is trying again."""
    family = [each for each in workspace.records(KIND) if listing(each).data_hash == listing(record).data_hash]
    logged = [
        Logged(each, entry.author, entry.at, Attempt.model_validate(entry.body))
        for each in family
        for entry in workspace.log(each.id)
    ]
    return sorted(logged, key=lambda each: each.at)


def count_validations(workspace: Workspace, record: Record) -> int:
    """Count those of the log, and those of deleted models or other people's copies from the same data."""
    return workspace.count_logged(_topic(record))


def _topic(record: Record) -> str:
    return f"a validation of a model from data {listing(record).data_hash[:16]}"


def run_validation(
    workspace: Workspace, record: Record, model: "FrozenModel", prepared: Prepared, dataset_id: str
) -> str:
    """Validate, store the study and log it, all before anyone sees a figure. Return the study's id."""
    earlier = count_validations(workspace, record)
    result, dataset = validate(model, prepared, earlier + 1), prepared.dataset
    reached = merit(result, model.card.label)
    name = f"Validation {earlier + 1}: {model.card.label} on {dataset.schema.name}"
    study_id = workspace.add_result(dataset_id, result, name[:MAX_NAME])
    attempt = Attempt(
        number=earlier + 1,
        version=model.card.version,
        study_id=study_id,
        dataset=dataset.schema.name,
        dataset_hash=dataset.hash,
        rows=len(prepared.inputs),
        left_out=prepared.overlap.left_out,
        merit=reached,
    )
    try:
        workspace.append_log(record.id, attempt.model_dump(mode="json"), _topic(record))
    except InputError:
        workspace.delete(study_id)
        raise
    return study_id
