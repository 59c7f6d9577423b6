"""The addresses that the server answers besides Streamlit's own. The guard has run before any of them."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from biopsybench.server import downloads, oidc, signin
from biopsybench.server.logs import log


def health(request: Request) -> Response:
    site = request.state.site
    checks = {"store": True, "training": bool(site.keeper and site.keeper.alive)}
    try:
        site.store.people.has_accounts()
    except Exception:
        log.exception("The store cannot be read")
        checks["store"] = False
    well = all(checks.values())
    return JSONResponse(
        {"status": "ok" if well else "failing", **checks}, 200 if well else 503, {"Cache-Control": "no-store"}
    )


def routes(base: str) -> list[Route]:
    return [
        Route(f"{base}/health", health),
        Route(f"{base}/open", signin.open_as_owner),
        Route(f"{base}/sign-in", signin.sign_in, methods=["GET", "POST"]),
        Route(f"{base}/sign-in/provider", oidc.depart),
        Route(f"{base}/sign-in/callback", oidc.come_back),
        Route(f"{base}/password", signin.change_password, methods=["GET", "POST"]),
        Route(f"{base}/sign-out", signin.sign_out, methods=["POST"]),
        Route(f"{base}/download/{{shelf}}/{{slot}}", downloads.download),
    ]
