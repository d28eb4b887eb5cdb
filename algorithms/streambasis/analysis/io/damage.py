"""Tell a damaged file from a fault of the program or the machine."""

import errno
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from streambasis.core.notes import InputError, Option

# On a damaged file these raise all kinds of errors, TypeError and KeyError among them.
PARSERS = (
    "anndata",
    "arff",
    "h5py",
    "numpy.lib",
    "openpyxl",
    "pyarrow",
    "scipy",
    "zarr",
    "zipfile",
)


@contextmanager
def blaming_the_file(kind: str) -> Iterator[None]:
    """Turn the errors that a file causes into an `InputError`, and let all others pass."""
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except UnicodeError as error:
        raise InputError(
            f"it is not {getattr(error, 'encoding', 'such')} text; pass ",
            Option("encoding"),
            " (Excel writes cp1252 or utf-16), or ",
            Option("format"),
            " if it is not text",
        ) from None
    except Exception as error:
        if not _is_the_files(error):
            raise
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"it cannot be read as {kind}: {cause}") from error


def _is_the_files(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno not in (errno.ENOMEM, errno.ENOSPC, errno.EMFILE)
    if isinstance(error, ValueError | EOFError) or type(error).__module__ != "builtins":
        return True
    modules = (f.f_globals.get("__name__", "") for f, _ in traceback.walk_tb(error.__traceback__))
    return any(module.startswith(PARSERS) for module in modules)
