"""Keep a model of every kind in today's format: `python -m tests.frozen.write_fixture`, once for each version."""

import gzip
from pathlib import Path

from biopsybench.frozen.files import write_model
from biopsybench.frozen.format import VERSION
from tests.frozen.models import EVERY_MODEL, small_model

if __name__ == "__main__":
    lines = b"\n".join(write_model(small_model(*each)) for each in EVERY_MODEL)
    Path(__file__).with_name(f"version_{VERSION}.jsonl.gz").write_bytes(gzip.compress(lines, mtime=0))
