"""Characters sent to the models for the demo's whole job. The replies are scripted; the requests are real.

A request's cacheable prefix is the part that an earlier request to the same model also began with.
"""

import json
import tempfile
from itertools import takewhile
from pathlib import Path

from benchmarks.stage import gitbeat, repository
from gitbeat.bot.demo.sample import EXECUTOR, PLANNER, load_sample, script_models
from tests.standins.models.standin import ModelStandIn


def pieces(request):
    """In the order that a provider caches them, without the markers that only say where to."""

    def plain(value):
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items() if key != "cache_control"}
        return [plain(item) for item in value] if isinstance(value, list) else value

    parts = [request["tools"], request["system"], *request["messages"]]
    return [json.dumps(plain(part), ensure_ascii=False, separators=(",", ":")) for part in parts]


def size(parts):
    return sum(map(len, parts))


def measure():
    sample = load_sample()
    with tempfile.TemporaryDirectory() as folder, ModelStandIn() as models:
        script_models(models, sample)
        clone = repository(Path(folder), sample["files"])
        gitbeat(
            clone, "run", sample["issue"]["body"], ANTHROPIC_BASE_URL=models.url, ANTHROPIC_API_KEY=models.key
        )
    rows = {}
    for role, model in (("planner", PLANNER), ("executor", EXECUTOR)):
        requests = [pieces(call.raw) for call in models.calls_to(model)]
        shared = [
            max(
                (
                    [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))]
                    for old in requests[:n]
                ),
                key=len,
                default=[],
            )
            for n, new in enumerate(requests)
        ]
        rows[role] = {
            "calls": len(requests),
            "fixed": size(requests[0][:2]),
            "sent": sum(map(size, requests)),
            "cacheable": sum(map(size, shared)),
        }
    return rows


if __name__ == "__main__":
    print("| Role | Calls | System and tools | Sent | Cacheable prefix |\n|---|---|---|---|---|")
    for role, row in measure().items():
        print(
            f"| {role} | {row['calls']} | {row['fixed']:,} | {row['sent']:,} | {row['cacheable'] / row['sent']:.0%} |"
        )
