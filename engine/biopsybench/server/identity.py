"""The cookies that say who a browser belongs to."""

from datetime import timedelta
from typing import Literal

from starlette.requests import HTTPConnection
from starlette.responses import Response

from biopsybench.server import reach
from biopsybench.server.site import Site
from biopsybench.store.access import Person

Role = Literal["account", "owner", "guest"]

# Each has a cookie of its own, so that signing in does not lose the way back to a guest's work.
ROLES: tuple[Role, ...] = ("account", "owner", "guest")
LONGEST_COOKIE = timedelta(days=400)


def identify(site: Site, request: HTTPConnection) -> dict[Role, Person]:
    """Return everyone this browser holds a valid cookie for. The first is the one who is asking."""
    roles = ROLES if reach.is_local(site, request) else ROLES[:1]
    tokens = {role: request.cookies.get(site.cookie(role)) for role in roles}
    people = {role: site.store.tokens.person(token) for role, token in tokens.items() if token}
    # The browser chooses a cookie's name, so a guest's token must not pass as an account's.
    return {role: person for role, person in people.items() if person and role == _role_of(person)}


def _role_of(person: Person) -> Role:
    return next((role for role in ROLES if role == person.kind), "account")


def admit(site: Site, request: HTTPConnection, response: Response, person: Person) -> Response:
    role = _role_of(person)
    lifetime = timedelta(hours=site.settings.sign_in_hours) if role == "account" else LONGEST_COOKIE
    dismiss(site, request, role)
    response.set_cookie(
        site.cookie(role),
        site.store.tokens.issue(person.id, lifetime),
        max_age=int(lifetime.total_seconds()),
        path=site.base or "/",
        secure=reach.is_encrypted(site, request),
        httponly=True,
        samesite="lax",
    )
    return response


def dismiss(site: Site, request: HTTPConnection, role: Role) -> None:
    if token := request.cookies.get(site.cookie(role)):
        site.store.tokens.revoke(token)
