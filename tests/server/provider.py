"""A real OpenID Connect provider on loopback: Django OAuth Toolkit, which shares no code with our client."""

import contextlib
import threading
from wsgiref.simple_server import make_server

from joserfc.jwk import RSAKey

CLIENT = {"client_id": "bench", "client_secret": "known only to the tests"}


def subject_from_header(get_response):
    """Stand in for the institution's own sign-in form."""
    from django.contrib.auth.models import AnonymousUser, User

    def middleware(request):
        request.user = User.objects.filter(username=request.headers.get("X-Subject")).first() or AnonymousUser()
        return get_response(request)

    return middleware


@contextlib.contextmanager
def running_provider(folder, callback, people):
    """Yield the issuer's address. `people` maps a subject to a name and a group. Django allows one a process."""
    from django.conf import settings
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application

    settings.configure(
        SECRET_KEY="tests",
        TIME_ZONE=None,  # or Django would change this process's own
        LOGGING_CONFIG=None,
        ALLOWED_HOSTS=["127.0.0.1"],
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "oauth2_provider"],
        MIDDLEWARE=[f"{__name__}.subject_from_header"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "provider.sqlite"}},
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        OAUTH2_PROVIDER={
            "OIDC_ENABLED": True,
            "OIDC_RSA_PRIVATE_KEY": RSAKey.generate_key(2048).as_pem(private=True).decode(),
            "PKCE_REQUIRED": True,
            "SCOPES": dict.fromkeys(["openid", "profile", "email"], ""),
        },
    )
    application = get_wsgi_application()
    call_command("migrate", verbosity=0)
    _register(callback, people)
    with make_server("127.0.0.1", 0, application) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def _register(callback, people):
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.urls import include, path
    from oauth2_provider.models import Application
    from oauth2_provider.oauth2_validators import OAuth2Validator
    from oauth2_provider.settings import oauth2_settings

    class Profiles(OAuth2Validator):
        """Give names and groups only on request, as the standard allows."""

        def get_userinfo_claims(self, request):
            name, group = people[request.user.username]
            return {**super().get_userinfo_claims(request), "preferred_username": name, "groups": [group]}

    oauth2_settings.OAUTH2_VALIDATOR_CLASS = Profiles
    settings.ROOT_URLCONF = (path("", include("oauth2_provider.urls")),)
    User.objects.bulk_create(User(username=subject) for subject in people)
    Application.objects.create(
        **CLIENT,
        client_type="confidential",
        authorization_grant_type="authorization-code",
        redirect_uris=callback,
        algorithm="RS256",
        skip_authorization=True,
    )
