"""Cytology in the store: cases, their re-reads, the versions of networks and reference images."""

from typing import NamedTuple

from biopsybench.belief.cases import Case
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
        return _opened(self.workspace.records(CASE, limit=limit))

    def case(self, id: str) -> SavedCase:
        record = self.workspace.record(id)
        if record.kind != CASE:
            raise NotFound
        return _opened([record])[0]

    def revisions(self, id: str) -> list[SavedCase]:
        return _opened(self.workspace.revisions(id))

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
        sheet.record = self.workspace.save_record(CASE, case.label, case.model_dump(mode="json"), id=sheet.record).id
        sheet.case = sheet.saved = case

    def rereads(self) -> list[SavedCase]:
        """Each record's parent is the case that was read again."""
        return _opened(self.workspace.records(REREAD))

    def save_reread(self, id: str, case: Case) -> None:
        """Store a second reading, and let the owner of the first see it."""
        first = self.case(id).record
        case.reading()
        saved = self.workspace.save_record(REREAD, first.name, case.model_dump(mode="json"), parent=id)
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


def _opened(records: list[Record]) -> list[SavedCase]:
    """Check each distinct network once, since most cases hold a copy of the same one."""
    seen: list[tuple[object, Network]] = []
    opened = []
    for record in records:
        stored = record.body["network"]
        network = next((network for body, network in seen if body == stored), None)
        if network is None:
            network = checked(Network, stored)
            seen.append((stored, network))
        opened.append(SavedCase(record, checked(Case, record.body | {"network": network})))
    return opened
