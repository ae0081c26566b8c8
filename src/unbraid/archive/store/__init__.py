"""The SQLite file: its schema, its transactions and its rows."""
