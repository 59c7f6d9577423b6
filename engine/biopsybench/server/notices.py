"""The few pages that are served without Streamlit, because they set a cookie or answer a download."""

from functools import cache
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import HTMLResponse

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader

    return Environment(loader=PackageLoader("biopsybench.server"), autoescape=True)


def notice(request: Request, title: str, problem: str = "", status: int = 200, **form: Any) -> HTMLResponse:
    template = _templates().get_template("notice.html.jinja")
    html = template.render(base=request.state.site.base, title=title, problem=problem, **form)
    return HTMLResponse(html, status, headers={"Cache-Control": "no-store"})
