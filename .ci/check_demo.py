"""Start an installed `claimwatch demo`, and check that its page and numbers are there."""

import json
import re
import subprocess
import sys
import urllib.request

command = [sys.argv[1], "demo", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
    try:
        url = re.findall(r"http://\S+", demo.stdout.readline())[0]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        assert b"claimwatch" in fetch(url).read()
        assert fetch(f"{url}static/main.js").read()
        days = json.load(fetch(f"{url}api/daily"))["days"]
        assert len(days) > 50, days
        assert all(0 < day["contrarian_share"] < 1 for day in days), days
    finally:
        demo.terminate()
assert demo.returncode == 0
print(f"The installed demo serves {len(days)} days.")
