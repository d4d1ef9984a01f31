from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command

from hitrate.domain.errors import BadSettings, SchemaTooNew
from hitrate.store.database import Store
from hitrate.store.migrate import alembic_config, migrate


@pytest.fixture
def empty(database, new_database):
    return new_database(database, migrated=False)


def test_the_migrations_give_exactly_the_declared_schema(empty):
    with closing(Store(empty)) as store:
        migrate(store)
        with store.writing() as tx:
            command.check(alembic_config(tx))  # Raises on any difference.


def test_an_upgrade_keeps_the_rows_that_are_there(empty):
    with closing(Store(empty)) as store:
        with store.writing() as tx:
            command.upgrade(alembic_config(tx), "0001")
            tx.exec_driver_sql("INSERT INTO details (seq, task) VALUES (1, 'Kept?')")
        migrate(store)
        with store.reading() as tx:
            assert tx.exec_driver_sql("SELECT task FROM details").scalar_one() == "Kept?"


def test_servers_that_start_together_all_get_the_schema(empty):
    def start(_):
        with closing(Store(empty)) as store:
            return migrate(store)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1


def test_a_migration_that_fails_leaves_nothing_behind(empty):
    with closing(Store(empty)) as store:
        with store.writing() as tx:
            tx.exec_driver_sql("CREATE TABLE tokens (mine TEXT)")
        with pytest.raises(BadSettings, match=r"tokens.* already exists.*one of its own"):
            migrate(store)
        with store.writing() as tx:
            tx.exec_driver_sql("DROP TABLE tokens")
        assert migrate(store)


def test_a_database_from_a_later_version_is_refused(empty):
    with closing(Store(empty)) as store:
        migrate(store)
        with store.writing() as tx:
            tx.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(SchemaTooNew, match="Upgrade hitrate"):
            migrate(store)


def test_a_postgres_url_is_taken_as_hosts_hand_it_out_and_shown_without_its_password(new_database):
    url = new_database("postgres").replace("postgresql://postgres@", "postgres://postgres:p%40ss@") + "?sslmode=disable"
    with closing(Store(url)) as store:
        assert migrate(store)
        assert "ss@" not in store.name
