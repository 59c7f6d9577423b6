"""`biopsybench inspect`: what a file holds, without training or storing anything."""

import json
from typing import Annotated

import typer

from biopsybench.cli.options import File, grouped, printable
from biopsybench.cli.roles import Roles, load_dataset


@grouped
def command(
    file: File,
    roles: Roles,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts and findings as JSON.")] = False,
) -> None:
    """Show how a file is read: its counts, each column's role, and what looks wrong."""
    from biopsybench.tables.summary import describe_columns, headline, summarise

    dataset = load_dataset(file, roles, quiet=as_json)
    if as_json:
        print(json.dumps(summarise(dataset), indent=2))
        return
    columns = describe_columns(dataset)
    width = min(40, max(len("Column"), *(len(column["Column"]) for column in columns)))
    lines = [headline(dataset), ""]
    for name, role, kind, missing, values in [list(columns[0]), *(list(column.values()) for column in columns)]:
        lines.append(f"{name:<{width}}  {role:<10}  {kind:<18}  {missing:>7}  {str(values)[:90]}".rstrip())
    typer.echo(printable("\n".join(lines)))
