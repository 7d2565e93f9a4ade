"""Compare random ideals, maps and tables with Singular and brute force, through every public operation."""

import argparse
import random
import sys
from collections import Counter

from benchmarks import peers
from tests.differential.checks import KINDS, compare
from tests.differential.references import by_singular

BATCH = 25
SHARES = {"ideal": 3, "map": 1, "table": 1}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=10_000, help="problems in all")
    parser.add_argument("--kind", choices=KINDS, help="only this kind of problem")
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="the first problem's seed")
    options = parser.parse_args()
    if options.kind != "table" and not peers.installed("Singular"):
        parser.error("this needs Singular on PATH, or in ALGSTAT_SINGULAR")
    kinds = [options.kind] if options.kind else [kind for kind, share in SHARES.items() for _ in range(share)]
    seeds = range(options.seed, options.seed + options.count)
    total, failures = Counter(), 0
    print(f"Seeds from {options.seed}. Repeat one problem with: 1 --kind KIND --seed SEED", flush=True)
    for batch, start in enumerate(range(0, len(seeds), BATCH)):
        tally, disagreements = compare(
            kinds[batch % len(kinds)], seeds[start : start + BATCH], by_singular, True
        )
        total += tally
        failures += len(disagreements)
        for disagreement in disagreements:
            print(disagreement, flush=True)
        if batch % 20 == 19:
            print(f"{start + BATCH:,} problems, {failures} disagreements", flush=True)
    for name, number in sorted(total.items()):
        print(f"{number:8,}  {name}")
    print(f"{failures} disagreements")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
