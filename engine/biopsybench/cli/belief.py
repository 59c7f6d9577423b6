import json
from pathlib import Path
from typing import Annotated

import typer

from biopsybench.cli.options import printable


def command(
    evidence: Annotated[
        Path, typer.Argument(metavar="EVIDENCE.json", help="Each clue's outcome or likelihoods, or an exported case.")
    ],
    network: Annotated[
        str | None,
        typer.Option(metavar="NETWORK.json", help="A JSON or BIF file, or hamilton (default), wisconsin or birads."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Read one case with a belief network."""
    from biopsybench.belief import files, wording
    from biopsybench.belief.cases import case_from_answers, import_case
    from biopsybench.errors import InputError

    given = files.read_json(evidence.read_bytes(), evidence.name)
    exported = import_case(given) if isinstance(given.get("network"), dict) else None
    if network is None:
        chosen = exported.network if exported else files.shipped_network()
    elif network in files.SHIPPED:
        chosen = files.shipped_network(network)
    else:
        chosen = files.read_network(Path(network).read_bytes(), network)

    case = exported.but(network=chosen) if exported else case_from_answers(chosen, given)
    if (reading := case.reading()) is None:
        raise InputError(f"{wording.INADEQUATE} Repeat the aspirate.")
    print(json.dumps(reading.summary(), indent=1) if as_json else printable(wording.as_text(case, reading)))
