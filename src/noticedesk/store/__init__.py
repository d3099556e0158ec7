"""The database: tables, migrations, transactions scoped to a desk, and the audit."""
