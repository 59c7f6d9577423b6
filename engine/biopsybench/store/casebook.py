"""Cytology in the store: cases, their re-reads, the versions of networks and reference images."""

import json
from typing import NamedTuple

from biopsybench.belief.cases import Case, stored_case
from biopsybench.belief.files import SHIPPED, checked, shipped_network
from biopsybench.belief.library import Library, ReferenceImage
from biopsybench.belief.network import Network
from biopsybench.belief.sheets import Sheet
from biopsybench.store.access import NotFound
from biopsybench.store.records import Record
from biopsybench.store.workspace import Workspace

CASE, REREAD, NETWORK, IMAGES = "belief case", "blind re-read", "belief network", "reference images"


class SavedCase(NamedTuple):
    record: Record
    case: Case


class SavedNetwork(NamedTuple):
    record: Record | None
    """None for a network that ships with the package."""
    network: Network


class Casebook:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def case_records(self) -> list[Record]:
        return self.workspace.records(CASE)

    def cases(self, limit: int | None = None) -> list[SavedCase]:
        return self._opened(self.workspace.records(CASE, limit=limit))

    def references(self) -> list[SavedCase]:
        """Return the cases that trainees may be set."""
        return self._opened([each for each in self.case_records() if each.body["reference"] and each.body["adequate"]])

    def case(self, id: str) -> SavedCase:
        record = self.workspace.record(id)
        if record.kind != CASE:
            raise NotFound
        return self._opened([record])[0]

    def revisions(self, id: str) -> list[SavedCase]:
        return self._opened(self.workspace.revisions(id))

    def save(self, sheet: Sheet) -> None:
        """Add the sheet's case, or a revision. What was recorded elsewhere since she opened it, she keeps."""
        case = sheet.case
        if sheet.record and sheet.saved:
            edits = {name: value for name, value in case if value != getattr(sheet.saved, name)}
            # Each pair makes sense only together.
            for pair in [{"evidence", "skipped"}, {"adequate", "category"}]:
                edits |= {name: getattr(case, name) for name in pair if pair & edits.keys()}
            case = self.case(sheet.record).case.but(**edits)
        case = case.but(label=case.label.strip() or self._free_label())
        # Raises if the evidence is contradictory.
        case.reading()
        sheet.record = self._store(CASE, case.label, case, id=sheet.record).id
        sheet.case = sheet.saved = case

    def rereads(self) -> list[SavedCase]:
        """Each record's parent is the case that was read again."""
        return self._opened(self.workspace.records(REREAD))

    def save_reread(self, id: str, case: Case) -> None:
        """Store a second reading, and let the owner of the first see it."""
        first = self.case(id).record
        case.reading()
        saved = self._store(REREAD, first.name, case, parent=id)
        for person in self.workspace.colleagues():
            if first.access != "own" and person.name == first.owner:
                self.workspace.share(saved.id, person.id)

    def networks(self) -> list[SavedNetwork]:
        """Return the latest version of each network, the lab's own first."""
        own = [SavedNetwork(each, checked(Network, each.body)) for each in self.workspace.records(NETWORK)]
        return own + [SavedNetwork(None, shipped_network(name)) for name in SHIPPED]

    def versions(self, id: str) -> list[Network]:
        return [checked(Network, each.body) for each in self.workspace.revisions(id)]

    def save_network(self, network: Network) -> Network:
        """Store the next version of the network of this name."""
        namesakes = [each for each in self.networks() if each.network.name == network.name]
        version = max((each.network.version + 1 for each in namesakes), default=network.version)
        id = next((each.record.id for each in namesakes if each.record and each.record.access != "view"), None)
        network = network.model_copy(update={"version": version})
        self.workspace.save_record(NETWORK, network.name, network.model_dump(mode="json"), id=id)
        return network

    def images(self) -> list[ReferenceImage]:
        """Return her own reference images and those shared with her."""
        return [image for each in self.workspace.records(IMAGES) for image in checked(Library, each.body).images]

    def library(self) -> tuple[Record | None, Library]:
        record = next((each for each in self.workspace.records(IMAGES) if each.access == "own"), None)
        return record, checked(Library, record.body) if record else Library()

    def save_library(self, library: Library) -> None:
        record, _ = self.library()
        body = library.model_dump(mode="json")
        self.workspace.save_record(IMAGES, "Reference images", body, id=record.id if record else None)

    def _free_label(self) -> str:
        taken = {each.name for each in self.case_records()}
        return next(label for number in range(1, len(taken) + 2) if (label := f"Case {number}") not in taken)

    def _store(self, kind: str, name: str, case: Case, id: str | None = None, parent: str | None = None) -> Record:
        """The network goes in the first revision's blob, so that listing cases does not read a copy for each."""
        body = case.model_dump(mode="json", exclude={"network"}) | {"network": case.network.fingerprint}
        blob = None if id else case.network.model_dump_json().encode()
        return self.workspace.save_record(kind, name, body, id=id, parent=parent, blob=blob)

    def _opened(self, records: list[Record]) -> list[SavedCase]:
        holders = {record.body["network"]: record.id for record in records}
        networks = {key: checked(Network, json.loads(self.workspace.blob(id) or b"")) for key, id in holders.items()}
        return [SavedCase(record, stored_case(record.body, networks[record.body["network"]])) for record in records]
