"""Time and peak memory of `export`, for a tenth of the invented posts and for all of them."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DAYS = 50
# In a process of its own, since a child's peak memory starts from its parent's.
FILL = f"""
import sys
from datetime import date, timedelta
from claimwatch.settings import Settings
from claimwatch.store import rollups
from claimwatch.store.connection import Store

days = [("default", date(2022, 1, 1) + timedelta(n)) for n in range({DAYS})]
with Store(Settings()) as store:
    with rollups.changing(store, days):
        store.command('''
            INSERT INTO posts (dataset, platform, key, id, created_at, text, author, model,
                language, p_contrarian, contrarian, claim, stance, hate)
            SELECT 'default', 'x', toString(1580000000000000000 + number) AS key, key,
                toDateTime('2022-01-01', 'UTC') + intDiv(number * {DAYS} * 86400, %(posts)s),
                repeat('The climate is warming. ', 6) || hex(MD5(key)),
                'account' || toString(modulo(number, 50000)), 'invented', 'en', 0.1, false, '0_0',
                'neutral', false
            FROM numbers(%(posts)s)''', posts=int(sys.argv[1]))
    rollups.refresh(store)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="+", default=["csv", "jsonl", "parquet", "xlsx"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"CLAIMWATCH_HOME": scratch, "CLAIMWATCH_CLICKHOUSE_URL": ""}
        subprocess.run([sys.executable, "-c", FILL, str(arguments.posts)], env=env, check=True)
        print("| format | posts | seconds | peak memory, MB | file, MB |")
        for kind in arguments.formats:
            for part, last in ((10, "2022-01-05"), (1, "2022-12-31")):
                out, began = Path(scratch, f"posts.{kind}"), time.monotonic()
                command = [sys.executable, "-m", "claimwatch", "export", "--to", last, "--out", out]
                _, status, used = os.wait4(subprocess.Popen(command, env=env).pid, 0)
                if status:
                    sys.exit("The export failed.")
                peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
                print(
                    f"| {kind} | {arguments.posts // part:,} | {time.monotonic() - began:.1f} "
                    f"| {peak:.0f} | {out.stat().st_size / 1e6:.0f} |",
                    flush=True,
                )
                out.unlink()


if __name__ == "__main__":
    main()
