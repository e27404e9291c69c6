"""ClickHouse, in process or on a server: the schema, and all reads and writes."""
