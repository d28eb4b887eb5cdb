"""One self-contained HTML page of tables and pictures."""

from streambasis_bench.report.page import Picture, Table, write_report

__all__ = ["Picture", "Table", "write_report"]
