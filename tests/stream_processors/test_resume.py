import subprocess
import sys
import time

from claimwatch.settings import Settings
from claimwatch.store.connection import Store

POSTS = 9000


def test_a_killed_replay_is_finished_by_the_same_command(tmp_path, home, cli):
    archive = tmp_path / "posts.csv"
    lines = [
        f"2022-06-{1 + n % 3:02}T12:00:00Z,a{n},it is the heat {n % 500}" for n in range(POSTS)
    ]
    archive.write_text("\n".join(["created_at,author,text", *lines]))
    stamps = "SELECT key, stored_at FROM posts"

    command = [sys.executable, "-m", "claimwatch", "replay", archive]
    with subprocess.Popen(command) as replay, Store(Settings()) as store:
        while not (home / "store" / "endpoint.json").exists():  # so that it dies as the owner
            assert replay.poll() is None
            time.sleep(0.02)
        while not store.rows(stamps):
            time.sleep(0.02)
        replay.kill()
        replay.wait()
        first = store.rows(stamps)
    assert len(first) < POSTS

    [tally] = cli("replay", archive, "--json").lines
    assert (tally["stored"], tally["duplicates"]) == (POSTS - len(first), len(first))
    assert [line["posts"] for line in cli("daily", "--json").lines] == [POSTS // 3] * 3
    with Store(Settings()) as store:
        after = {row["key"]: row["stored_at"] for row in store.rows(f"{stamps} FINAL")}
    assert all(after[row["key"]] == row["stored_at"] for row in first)
