"""The first schema. It is spelled out here because `schema.py` moves on and this must not."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def _required(**kinds: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name, kind in kinds.items()]


def _link(name: str, table: str, nullable: bool = False, **options: bool) -> Column[Any]:
    return Column(name, Text, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=nullable, **options)  # type: ignore[arg-type]


def _item_key() -> Column[Any]:
    return _link("item_id", "items", primary_key=True)


def upgrade() -> None:
    op.create_table("settings", _key("name"), *_required(value=JSON))
    op.create_table(
        "people",
        _key("id"),
        *_required(kind=Text, name=Text, is_admin=Boolean, disabled=Boolean, created=Float),
        Column("folded_name", Text, unique=True),
        Column("subject", Text, unique=True),
        Column("password_hash", Text),
    )
    op.create_table("tokens", _key("hash"), _link("person_id", "people", index=True), *_required(expires=Float))
    op.create_table("attempts", _key("id", Integer), *_required(hash=Text, expires=Float))
    op.create_index("ix_attempts_hash", "attempts", ["hash"])
    op.create_table(
        "items",
        _key("id"),
        _link("owner_id", "people", index=True),
        _link("parent_id", "items", nullable=True, index=True),
        *_required(kind=Text, name=Text, created=Float, updated=Float),
        *_required(revision=Integer, size=Integer, summary=JSON),
    )
    op.create_index("ix_items_newest", "items", ["kind", "created"])
    op.create_table(
        "revisions",
        _item_key(),
        _key("number", Integer),
        *_required(author=Text, at=Float, body=JSON),
        Column("blob", LargeBinary),
    )
    op.create_table("sources", _item_key(), _link("source_id", "items", primary_key=True, index=True))
    op.create_table("shares", _item_key(), _key("grantee"), *_required(access=Text))
    op.create_table(
        "log_entries",
        _key("id", Integer),
        _link("item_id", "items", index=True),
        *_required(author=Text, at=Float, body=JSON),
    )
    op.create_table(
        "drafts",
        _link("person_id", "people", primary_key=True),
        _key("key"),
        _link("parent_id", "items", nullable=True, index=True),
        *_required(body=JSON),
    )
    op.create_table(
        "jobs", _item_key(), *_required(status=Text, total=Integer, done=Integer, live=JSON), Column("failure", Text)
    )
    op.create_index("ix_jobs_status", "jobs", ["status"])
    op.create_table(
        "units",
        _item_key(),
        _key("number", Integer),
        *_required(unit=JSON),
        Column("seconds", Float),
        Column("result", LargeBinary),
    )
    op.create_table(
        "events",
        _key("id", Integer),
        *_required(at=Float, person=Text, action=Text, kind=Text, name=Text, detail=Text),
        Column("item_id", Text, index=True),
    )
