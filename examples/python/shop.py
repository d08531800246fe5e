"""Sends one visit to a collector, then reads a listing's counts. It needs only the standard library."""

import json
import os
import time
import uuid
from urllib.parse import urlencode
from urllib.request import Request, urlopen

COLLECTOR = os.environ.get("COLLECTOR_URL", "http://localhost:8081")
WORKER = os.environ.get("WORKER_URL", "http://localhost:8080")
TOKEN = os.environ.get("TALLY_TOKEN")


def call(url, body=None):
    headers = {"Authorization": f"Bearer {TOKEN}"} if TOKEN else {}
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, headers), timeout=10) as response:
        return json.load(response)


def totals(listing):
    answer = call(f"{WORKER}/v1/counts?" + urlencode({"entity": listing, "last": "7d"}))
    return {counter["event"]: counter["total"] for counter in answer["entities"][0]["counters"]}


views_before = totals("123").get("view", 0)

# The ids make it safe to send the request again if it gets no answer.
call(f"{COLLECTOR}/v1/events", [
    {"entity": ["123", "456", "789"], "event": "impression", "id": str(uuid.uuid4())},
    {"entity": "123", "event": "view", "visitor": "v42", "id": str(uuid.uuid4())},
])

# The collector answers once the events are on its disk. They are counted a moment later.
deadline = time.monotonic() + 30
while totals("123").get("view", 0) == views_before:
    if time.monotonic() > deadline:
        raise SystemExit("The view was not counted within 30 seconds: see tally status")
    time.sleep(0.2)

for event, total in sorted(totals("123").items()):
    print(f"Listing 123, last 7 days: {total} {event}")
