"""Signing in at the institution's OpenID Connect provider. Authlib checks state, nonce, signature and audience."""

from functools import cache
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from biopsybench.errors import InputError
from biopsybench.server import reach
from biopsybench.server.logs import log
from biopsybench.server.settings import Settings
from biopsybench.server.signin import enter, next_page, sign_in_form
from biopsybench.server.site import Site
from biopsybench.store.access import Person


@cache
def _provider(settings: Settings) -> Any:
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret.get_secret_value(),
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": settings.oidc_scope, "code_challenge_method": "S256", "timeout": 10},
    )


async def depart(request: Request) -> Response:
    site = request.state.site
    if not site.settings.oidc_issuer or not reach.may_carry_passwords(site, request):
        return sign_in_form(request)
    here = site.settings.public_url or f"{request.url.scheme}://{request.url.netloc}{site.base}"
    request.session["next"] = next_page(request)
    try:
        return await _provider(site.settings).authorize_redirect(request, f"{here}/sign-in/callback")
    except Exception:
        log.exception("The OpenID Connect provider could not be reached")
        return sign_in_form(request, "Your institution's sign-in service is not answering. Try again later.", 502)


async def come_back(request: Request) -> Response:
    site = request.state.site
    if not site.settings.oidc_issuer:
        return sign_in_form(request)
    try:
        person = await run_in_threadpool(_person_for, site, await _claims(request))
    except InputError as error:
        return sign_in_form(request, str(error), 403)
    except Exception:
        log.exception("An OpenID Connect sign-in failed")
        return sign_in_form(request, "Your institution did not confirm who you are. Try signing in again.", 401)
    return await run_in_threadpool(enter, request, person, request.session.pop("next", ""))


async def _claims(request: Request) -> dict[str, Any]:
    provider = _provider(request.state.site.settings)
    token = await provider.authorize_access_token(request)
    signed = token["userinfo"]
    # The standard lets a provider leave names and groups out of the signed token, and give them on request.
    profile = await provider.userinfo(token=token) if "userinfo_endpoint" in provider.server_metadata else {}
    return {**profile, **signed} if profile.get("sub") == signed["sub"] else signed


def _person_for(site: Site, claims: dict[str, Any]) -> Person:
    """A whole institution is not the lab, so a newcomer needs a listed group or else an administrator's word."""
    listed = {group.strip() for group in site.settings.oidc_groups.split(",")} - {""}
    groups = claims.get("groups") or []
    if listed and listed.isdisjoint([groups] if isinstance(groups, str) else groups):
        raise InputError("You are not in a group that may use this server. Ask its administrator.")
    name = claims.get("preferred_username") or claims.get("email") or claims["sub"]
    person = site.store.people.for_subject(claims["iss"], claims["sub"], name, admitted=bool(listed))
    if person.disabled:
        raise InputError(f"You are known here as {person.name}, but not admitted. Ask the administrator to admit you.")
    return person
