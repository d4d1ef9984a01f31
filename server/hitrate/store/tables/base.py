"""Column types that behave the same on SQLite and Postgres."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Column, DateTime, Dialect, Index, Integer, MetaData, Text, TypeDecorator, text

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    }
)


class UtcTime(TypeDecorator[datetime]):
    """A time that is read back in UTC, though SQLite drops time zones."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))

    def result_processor(self, dialect: Dialect, coltype: Any) -> Any:
        # Every transaction sets Postgres's zone to UTC, and a call for each value would cost more than reading it.
        return None if dialect.name == "postgresql" else super().result_processor(dialect, coltype)


# SQLite numbers a primary key by itself only if its type is exactly INTEGER.
Serial = BigInteger().with_variant(Integer(), "sqlite")
# Compared byte by byte, as SQLite does, and much faster in an index than a language's collation.
Key = Text().with_variant(Text(collation="C"), "postgresql")
# Not jsonb, which reorders keys and rewrites numbers.
Json = JSON(none_as_null=True)


def partial_index(name: str, *columns: str | Column[Any], where: str) -> Index:
    return Index(name, *columns, postgresql_where=text(where), sqlite_where=text(where))
