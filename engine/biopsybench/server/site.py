"""One running server: its address, its store, and the work it starts and stops."""

import gc
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from biopsybench.loopback import is_loopback
from biopsybench.server import logs
from biopsybench.server.settings import Settings
from biopsybench.server.warming import warm_up
from biopsybench.store.store import Store

if TYPE_CHECKING:
    from biopsybench.jobs.keeper import Keeper

# The command line raises it, which suits imports but would let a server's garbage pile up.
_USUAL_GC_THRESHOLD = 700


@dataclass
class Site:
    home: Path
    settings: Settings
    host: str = "127.0.0.1"
    port: int = 8501
    base: str = ""  # the sub-path, as in "/biopsybench"
    owner_secret: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)
    keeper: "Keeper | None" = None

    def __post_init__(self) -> None:
        self.store = Store(self.home)
        # Browsers share cookies between ports, so two installations on one machine need different names.
        self._cookie_prefix = f"biopsybench-{self.store.secret('cookie name').hex()[:8]}"

    def cookie(self, role: str) -> str:
        return f"{self._cookie_prefix}-{role}"

    @property
    def is_shared(self) -> bool:
        """Whether it was set up to be reached from other machines."""
        return bool(self.settings.public_url) or not is_loopback(self.host)

    @property
    def public_host(self) -> str:
        return urlsplit(self.settings.public_url).netloc

    @property
    def can_sign_in(self) -> bool:
        return bool(self.settings.oidc_issuer) or self.store.people.has_accounts()

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return self.settings.public_url or f"http://{host}:{self.port}{self.base}"

    def greeting(self) -> str:
        if not self.is_shared:
            return (
                f"Open your workspace:\n\n    {self.url}/open?token={self.owner_secret}\n\n"
                f"Keep that link to yourself. Any other browser gets a private guest workspace at {self.url}"
            )
        advice = "" if self.can_sign_in else " Nobody has one yet: run `biopsybench users add NAME --admin`."
        return f"Serving {self.url}\nVisitors without an account see only the public demonstration.{advice}"

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        from biopsybench.jobs.keeper import supervising

        logs.start(keep_error_text=self.settings.log_error_text)
        if self.is_shared and self.can_sign_in:
            warm_up()
        # What is loaded so far stays for good, so no collection need pause the pages to walk through it.
        gc.freeze()
        gc.set_threshold(_USUAL_GC_THRESHOLD)
        with supervising(self.home, self.settings.workers, self.settings.cluster) as self.keeper:
            print(f"\n{self.greeting()}\n", flush=True)
            yield
