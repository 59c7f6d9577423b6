"""Where a request comes from, as far as its connection and headers can tell."""

from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from biopsybench.loopback import is_loopback
from biopsybench.server.site import Site

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def _is_proxied(request: HTTPConnection) -> bool:
    # A bare nginx adds no header, but speaks HTTP/1.0, which no browser does.
    old_protocol = request.scope.get("http_version") == "1.0"
    return old_protocol or any(name.startswith(_PROXY_HEADERS) for name in request.headers)


def _names_loopback(request: HTTPConnection) -> bool:
    try:
        return is_loopback(urlsplit(f"//{request.headers.get('host', '')}").hostname)
    except ValueError:
        return False


def is_local(site: Site, request: HTTPConnection) -> bool:
    """Whether this is a browser on the machine of a server that nobody else is meant to reach."""
    from_here = request.client is not None and is_loopback(request.client.host)
    return from_here and _names_loopback(request) and not site.is_shared and not _is_proxied(request)


def host_is_ours(site: Site, request: HTTPConnection) -> bool:
    """Refuse another site's name pointed at this server, which is how DNS rebinding works."""
    if _names_loopback(request):
        return True
    if site.public_host:
        return request.headers.get("host", "").lower() == site.public_host
    # The name cannot be known, but such a request is never local and holds none of our cookies.
    return site.is_shared or _is_proxied(request)


def origin_is_ours(site: Site, request: HTTPConnection) -> bool:
    origin = request.headers.get("origin")
    ours = {request.headers.get("host"), site.public_host} - {None, ""}
    return origin is None or origin.partition("://")[2] in ours


def is_encrypted(site: Site, request: HTTPConnection) -> bool:
    return request.scope["scheme"] in ("https", "wss") or site.settings.public_url.startswith("https://")


def may_carry_passwords(site: Site, request: HTTPConnection) -> bool:
    """Passwords cross a network unencrypted only if the administrator has published an http:// address."""
    return is_encrypted(site, request) or _names_loopback(request) or bool(site.settings.public_url)
