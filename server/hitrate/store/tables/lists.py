"""The indexes that keep decisions in the order in which they were made, for lists and charts."""

from sqlalchemy import Index

from hitrate.store.tables.decisions import decisions

Index(None, *decisions.c["decided_at", "seq"])
Index(None, *decisions.c["series_id", "decided_at", "seq"])
