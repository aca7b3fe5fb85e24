"""The numbered steps that build the warehouse's tables, and upgrade those of an older format.

Step N is the file `NNN_what_it_does.sql` in this folder, and turns format N - 1 into format N. A
new warehouse is made by running every step, so a released step is never edited. To change the
format, add the next step:

- A new table or column needs only its `CREATE TABLE` or `ALTER TABLE`.
- A new feature needs `ADD COLUMN IF NOT EXISTS`, because step 1 gives a new warehouse a column for
  each feature of today's catalogue.
- A new public view is defined in views.sql, which runs again after the steps and replaces views by
  name. The step reserves the name with `CREATE VIEW name AS SELECT 1`, so that the upgrade stops
  if a user has a view of that name.

At a release, tests/released/fixture.py saves a warehouse of the new format for later tests.
"""

from pathlib import Path

from duckdb import DuckDBPyConnection

from relctx_warehouse import schema

STEPS = sorted(Path(__file__).parent.glob("[0-9][0-9][0-9]_*.sql"))
FORMAT_VERSION = len(STEPS)


def migrate(connection: DuckDBPyConnection, version: int) -> None:
    """Run the steps after format `version`, which is 0 for an empty file, and remake the views.

    The caller holds a transaction, so that either all of the steps take effect or none does.
    """
    for step in STEPS[version:]:
        schema.run_script(connection, step, **schema.feature_columns())
    schema.create_views(connection)
    connection.execute("DELETE FROM _format; INSERT INTO _format VALUES (?)", [FORMAT_VERSION])
