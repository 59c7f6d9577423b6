from typing import Annotated

import typer

from biopsybench.cli.options import Cluster, Workers


def command(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, visitors need an account.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    workers: Workers = None,
    cluster: Cluster = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address people type, when a proxy stands in front.")
    ] = None,
) -> None:
    """Start the dashboard."""
    from biopsybench.server.launch import launch

    launch(host, port, workers=workers, cluster=cluster, public_url=public_url)
