"""How the administrator has set the server up."""

import os
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, SecretStr, ValidationError, field_validator, model_validator

from biopsybench.errors import InputError
from biopsybench.loopback import is_loopback


def variable(field: str) -> str:
    return f"BIOPSYBENCH_{field.upper()}"


class Settings(BaseModel, frozen=True):
    """Each field is read from the environment: `public_url` from BIOPSYBENCH_PUBLIC_URL, and so on."""

    public_url: str = Field("", pattern=r"^(https?://[\w.\-\[\]:]+(/[\w\-]+)*/?)?$")
    workers: int | None = Field(None, ge=1)
    cluster: str | None = None
    sign_in_hours: float = Field(12, gt=0, le=24 * 365)
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = SecretStr("")
    oidc_scope: str = "openid profile email"
    oidc_groups: str = ""
    log_error_text: bool = False

    @field_validator("public_url")
    @classmethod
    def _as_browsers_write_it(cls, url: str) -> str:
        parts = urlsplit(url)
        usual_port = ":443" if parts.scheme == "https" else ":80"
        return parts._replace(netloc=parts.netloc.lower().removesuffix(usual_port)).geturl().rstrip("/")

    @model_validator(mode="after")
    def _provider_is_usable(self) -> Self:
        given = [self.oidc_issuer, self.oidc_client_id, self.oidc_client_secret.get_secret_value()]
        if any(given) and not all(given):
            names = ", ".join(variable(f"oidc_{part}") for part in ("issuer", "client_id", "client_secret"))
            raise ValueError(f"OpenID Connect needs all of {names}")
        issuer = urlsplit(self.oidc_issuer)
        if self.oidc_issuer and issuer.scheme != "https" and not is_loopback(issuer.hostname):
            raise ValueError(f"{variable('oidc_issuer')} must begin with https://")
        return self

    @classmethod
    def from_environment(cls) -> Self:
        given = {name: value for name in cls.model_fields if (value := os.environ.get(variable(name)))}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            if problem["loc"] == ("public_url",):
                raise InputError("The public URL should look like https://lab.example.org/biopsybench.") from None
            place = "".join(f"{variable(str(name))}: " for name in problem["loc"])
            raise InputError(f"{place}{problem['msg'].removeprefix('Value error, ')}.") from None
