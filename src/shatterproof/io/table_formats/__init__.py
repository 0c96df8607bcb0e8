"""One loader for each format of table. Each fills the DuckDB table ``cells`` with text, in file order."""
