"""Run a module as `python -m` would, and write down what it used.

Usage: python -m streambasis_bench.fingerprint USED.json MODULE [ARGUMENT...]
"""

import gc
import json
import runpy
import sys
from dataclasses import asdict
from pathlib import Path

from streambasis_bench.fingerprint.recording import RARELY, recording, used_so_far


def main(used_file: str, module: str, *arguments: str) -> None:
    gc.set_threshold(RARELY)
    with recording():
        sys.argv = [module, *arguments]
        runpy.run_module(module, run_name="__main__")
        used = used_so_far()
    from streambasis.core.atomic import write_text  # Not earlier: the library is to be recorded.

    write_text(Path(used_file), json.dumps(asdict(used), indent=1))
    gc.freeze()  # The exit then skips its collections.


if __name__ == "__main__":
    main(*sys.argv[1:])
