"""The store's tables. Changing one, or the shape of the JSON in one, needs a migration."""

from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

REVISION = "0001"


class Moment(TypeDecorator[datetime]):
    """Seconds since 1970, so that no time zone is stored."""

    impl = Float
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> float | None:
        return None if value is None else value.timestamp()

    def process_result_value(self, value: float | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return uuid4().hex


def _part_of(table: str, name: str, **options: Any) -> Column[str]:
    return Column(name, Text, ForeignKey(f"{table}.id", ondelete="CASCADE"), **{"nullable": False, **options})


metadata = MetaData()

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, unique=True),
    Column("subject", Text, unique=True),
    Column("password_hash", Text),
    Column("is_admin", Boolean, nullable=False, default=False),
    Column("disabled", Boolean, nullable=False, default=False),
    Column("created", Moment, nullable=False, default=now),
)

tokens = Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    _part_of("people", "person_id", index=True),
    Column("expires", Moment, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("hash", Text, nullable=False, index=True),
    Column("expires", Moment, nullable=False),
)

# Datasets, studies, tasks and records. Listings read this table alone, never the contents.
items = Table(
    "items",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    _part_of("people", "owner_id", index=True),
    _part_of("items", "parent_id", nullable=True, index=True),
    Column("created", Moment, nullable=False, default=now),
    Column("updated", Moment, nullable=False, default=now),
    Column("revision", Integer, nullable=False, default=0),
    Column("size", Integer, nullable=False, default=0),
    Column("summary", JSON, nullable=False),
    Index("ix_items_newest", "kind", "created"),
)

revisions = Table(
    "revisions",
    metadata,
    _part_of("items", "item_id", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("author", Text, nullable=False),
    Column("at", Moment, nullable=False, default=now),
    Column("body", JSON, nullable=False),
    Column("blob", LargeBinary),
)

# The items whose cases an item holds. Whoever opens it must be allowed to see each of them.
sources = Table(
    "sources",
    metadata,
    _part_of("items", "item_id", primary_key=True),
    _part_of("items", "source_id", primary_key=True, index=True),
)

shares = Table(
    "shares",
    metadata,
    _part_of("items", "item_id", primary_key=True),
    Column("grantee", Text, primary_key=True),
    Column("access", Text, nullable=False),
)

log_entries = Table(
    "log_entries",
    metadata,
    Column("id", Integer, primary_key=True),
    _part_of("items", "item_id", index=True),
    Column("author", Text, nullable=False),
    Column("at", Moment, nullable=False, default=now),
    Column("body", JSON, nullable=False),
)

drafts = Table(
    "drafts",
    metadata,
    _part_of("people", "person_id", primary_key=True),
    Column("key", Text, primary_key=True),
    _part_of("items", "parent_id", nullable=True, index=True),
    Column("body", JSON, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    _part_of("items", "item_id", primary_key=True),
    Column("status", Text, nullable=False, index=True),
    Column("total", Integer, nullable=False),
    Column("done", Integer, nullable=False, default=0),
    Column("failure", Text),
    Column("live", JSON, nullable=False, default={}),
)

units = Table(
    "units",
    metadata,
    _part_of("items", "item_id", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("unit", JSON, nullable=False),
    Column("seconds", Float),
    Column("result", LargeBinary),
)

# No foreign keys: the record outlives both the person and the item.
events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Moment, nullable=False, default=now),
    Column("person", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("item_id", Text, index=True),
    Column("detail", Text, nullable=False),
)
