"""Time `viewcurve labels` on made-up event logs, beside DuckDB merely reading the same file."""

import argparse
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.processes import VIEWCURVE, measured

_VIDEOS, _SECONDS = 200, 2700

# Sessions of ten events. Each file position is mapped to a far-away event, so nothing is in order.
_LOG = f"""
    WITH numbered AS (SELECT (range * 7919) % $count AS n FROM range($count))
    SELECT 'user-' || hash(n // 10)::VARCHAR AS viewer,
        'episode' || (n // 10 % {_VIDEOS})::VARCHAR AS video,
        TIMESTAMP '2024-01-01' + to_milliseconds(n // 10 * 250 + n % 10 * 45123) AS time,
        ['play', 'seek', 'comment', 'pause', 'play', 'like', 'seek', 'seek', 'pause', 'exit']
            [1 + n % 10] AS event,
        -- Where the last play or seek landed, plus what has been played since.
        hash(n // 10, [0, 1, 1, 1, 1, 1, 2, 3, 3, 3][1 + n % 10]) % {(_SECONDS - 135) * 1000} / 1000
            + [0, 0, 45, 90, 90, 135, 0, 0, 45, 45][1 + n % 10] AS position
    FROM numbered
"""
_READ = """
import duckdb, sys
duckdb.execute("SET enable_progress_bar = false")
duckdb.execute("SELECT max(COLUMNS(*)) FROM query_table(?)", sys.argv[1:])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=10)
    parser.add_argument("--forms", nargs="+", default=["csv", "csv.gz", "jsonl", "parquet"])
    arguments = parser.parse_args()
    count = arguments.millions * 1_000_000

    for form in arguments.forms:
        with tempfile.TemporaryDirectory() as scratch:
            log, out = Path(scratch, f"log.{form}"), Path(scratch, "labels.parquet")
            query = _LOG.replace("$count", str(count))
            duckdb.execute(f"SET enable_progress_bar = false; COPY ({query}) TO '{log}'")
            name = f"{arguments.millions} million events, {form}"
            read_s, _ = measured(f"{name}, read only", sys.executable, "-c", _READ, log)
            ours_s, _ = measured(
                name, VIEWCURVE, "labels", log, f"--duration={_SECONDS}", "--out", out
            )
            comments = pd.read_parquet(out)["bullet_screens"].sum()
            if comments != count // 10:
                sys.exit(f"{comments} comments were counted, of {count // 10}")
            print(f"{name}: {ours_s / read_s:.1f}x the time of reading it", flush=True)


if __name__ == "__main__":
    main()
