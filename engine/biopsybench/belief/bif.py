"""The Bayesian Interchange Format, read and written by pgmpy.

BIF allows only plain identifiers, so the true names, the order and the bands travel in a property of each node.
"""

import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from biopsybench.belief.network import DIAGNOSES, Network
from biopsybench.errors import InputError

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

DIAGNOSIS = "diagnosis"
PROPERTY = "biopsybench"


def identifiers(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Return a distinct BIF identifier for each name, as like it as the format allows."""
    used = {*taken, "network", "table", "default", "type", "discrete"}
    plain = []
    for name in names:
        word = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        # pgmpy finds these keywords anywhere in a line, even inside a name.
        word = re.sub("variable|probability|property", lambda found: found[0].title(), word)
        word = word if word[:1].isalpha() else f"x{word}"
        while word.lower() in used:
            word += "_"
        used.add(word.lower())
        plain.append(word)
    return plain


def to_pgmpy(network: Network) -> "DiscreteBayesianNetwork":
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    nodes = dict(zip(network.by_name, identifiers(network.by_name, [DIAGNOSIS]), strict=True))
    states = {DIAGNOSIS: list(DIAGNOSES)} | {nodes[clue.name]: identifiers(clue.outcomes) for clue in network.clues}
    model = DiscreteBayesianNetwork()
    model.name = identifiers([("Teaching example " if network.teaching else "") + network.name])[0]

    def add(node: str, parents: list[str], rows: Any, details: dict[str, Any]) -> None:
        model.add_node(node)
        model.add_edges_from([(parent, node) for parent in parents])
        # Hexadecimal, since readers of BIF trip on punctuation and keywords in a property.
        model.nodes[node][PROPERTY] = json.dumps(details).encode().hex()
        names = {each: states[each] for each in [node, *parents]}
        model.add_cpds(TabularCPD(node, len(states[node]), rows, parents, [len(states[p]) for p in parents], names))

    prior = [[network.prior.benign], [network.prior.malignant]]
    add(DIAGNOSIS, [], prior, network.model_dump(exclude={"prior", "clues"}))
    for place, clue in enumerate(network.clues):
        parents = [DIAGNOSIS, nodes[clue.parent]] if clue.parent else [DIAGNOSIS]
        rows = list(zip(*clue.rows("benign"), *clue.rows("malignant"), strict=True))
        details = clue.model_dump(exclude={"parent", *DIAGNOSES}) | {"place": place}
        add(nodes[clue.name], parents, rows, details)
    return model


def to_bif(network: Network) -> bytes:
    from pgmpy.readwrite import BIFWriter

    return str(BIFWriter(to_pgmpy(network))).encode()


def from_bif(content: bytes) -> dict[str, Any]:
    """Return the network as JSON values, still to be checked."""
    from pgmpy.readwrite import BIFReader

    try:
        text = "".join(line.rstrip() + "\n" for line in content.decode("utf-8-sig").splitlines())
        _check_links(text)
        return _network(BIFReader(string=text, include_properties=True))
    except InputError:
        raise
    except (ValueError, LookupError, AttributeError, TypeError):
        raise InputError("The file is not a complete BIF network. Export it again as BIF, in UTF-8.") from None


def _check_links(text: str) -> None:
    # Before pgmpy reads the file, as it allocates a cell for every combination of parents.
    for node, parents in re.findall(r"probability\s*\(([^|()\n]*)\|([^()\n]*)\)", text):
        if parents.count(",") > 1:
            raise InputError(f"{node.strip()} has more than two parents. Keep the diagnosis and at most one clue.")


def _network(reader: Any) -> dict[str, Any]:
    states, parents = reader.variable_states, reader.variable_parents
    roots = [node for node in reader.variable_names if not parents[node]]
    if len(roots) != 1 or sorted(state.lower() for state in states[roots[0]]) != list(DIAGNOSES):
        raise InputError("A BIF network needs exactly one node without parents, with the states benign and malignant.")
    root = roots[0]
    places = {state.lower(): place for place, state in enumerate(states[root])}
    details = {node: _details(reader.variable_properties[node]) for node in reader.variable_names}
    clues = []
    for node in sorted(reader.variable_names, key=lambda node: details[node].get("place", len(details))):
        if node == root:
            continue
        others = [parent for parent in parents[node] if parent != root]
        if root not in parents[node] or len(others) > 1:
            raise InputError(f"{node} must depend on {root} and on at most one other clue. Change its links.")
        table = reader.variable_cpds[node].reshape([len(states[each]) for each in [node, *parents[node]]])
        axis = 1 + parents[node].index(root)
        clue = {"name": node, "outcomes": states[node]} | details[node]
        clue.pop("place", None)
        clue["parent"] = details[others[0]].get("name", others[0]) if others else None
        clues.append(clue | {each: table.take(places[each], axis=axis).T.tolist() for each in DIAGNOSES})
    prior = {each: float(reader.variable_cpds[root][places[each], 0]) for each in DIAGNOSES}
    return {"name": reader.network_name or "Imported network"} | details[root] | {"prior": prior, "clues": clues}


def _details(properties: list[str]) -> dict[str, Any]:
    for line in properties:
        name, _, value = line.partition("=")
        if name.strip() == PROPERTY:
            return json.loads(bytes.fromhex(value))
    return {}
