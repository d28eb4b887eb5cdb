"""The baselines, one file each."""

from streambasis_baselines._method import Method, Task

__all__ = ["Method", "Task"]
