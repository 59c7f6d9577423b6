"""What one person, and one unit of work, may use."""

import psutil
from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from biopsybench.store.formats import MB
from biopsybench.store.schema import settings


class Limits(BaseModel, frozen=True):
    storage_mb: int = Field(10_000, ge=1, title="Storage for each person (MB)")
    queued_jobs: int = Field(20, ge=1, title="Unfinished studies for each person")
    queued_units: int = Field(100_000, ge=1, title="Unfinished fits for each person")
    unit_minutes: float = Field(120, gt=0, title="Time for one fit (minutes)")
    unit_memory_mb: int = Field(
        default_factory=lambda: psutil.virtual_memory().total // (2 * MB), ge=200, title="Memory for one fit (MB)"
    )


def read_limits(connection: Connection) -> Limits:
    return Limits(**connection.scalar(select(settings.c.value).where(settings.c.name == "limits")) or {})
