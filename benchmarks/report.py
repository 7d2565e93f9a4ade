"""The options of a run, and its table in Markdown."""

import argparse
import os
import platform
import statistics
from collections import defaultdict
from collections.abc import Iterable

from benchmarks.harness import Case, Measurement, measure, settings

HEADER = """
| Case | Seconds | MB | Peer | Peer's seconds | Peer's MB | Speed-up | Notes |
|---|--:|--:|---|--:|--:|--:|---|"""


def read_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parse the command line, with the options that every run has, and apply those."""
    parser.add_argument("--rounds", type=int, default=settings.rounds, help="most runs of one side")
    parser.add_argument("--timeout", type=float, default=settings.timeout, help="seconds allowed for one run")
    parser.add_argument("--cpu", action="store_true", help="report processor time, for a busy machine")
    parser.add_argument("--no-peers", action="store_true", help="time only our side")
    options = parser.parse_intermixed_args()
    settings.rounds, settings.timeout = options.rounds, options.timeout
    settings.cpu, settings.peers = options.cpu, not options.no_peers
    return options


def report(cases: Iterable[Case]) -> bool:
    """Print each case as it is measured; return whether we finished them all, and no peer disagreed."""
    clock = "Processor" if settings.cpu else "Wall-clock"
    print(f"{clock} seconds, best run; {os.cpu_count()} cores, {platform.machine()}.", end=" ")
    print("Speed-up is the peer's time over ours.\n" + HEADER, flush=True)
    speedups = defaultdict(list)
    sound = True
    for case in cases:
        ours, *peers = measure(case)
        sound = sound and ours.finished and all(peer.outcome != "DISAGREES" for peer in peers)
        for index, peer in enumerate(peers or [None]):
            print(_row(case, ours, peer, first=index == 0), flush=True)
        times = [peer.seconds for peer in peers if peer.outcome == "ok"]
        if case.group and ours.finished and times:
            speedups[case.group].append(min(times) / ours.seconds)
    if speedups:
        print(
            "\n| Group | Cases | Geometric mean speed-up over the fastest peer | Least |\n|---|--:|--:|--:|"
        )
    for group, ratios in speedups.items():
        print(f"| {group} | {len(ratios)} | {statistics.geometric_mean(ratios):.2f} | {min(ratios):.2f} |")
    return sound


def _row(case: Case, ours: Measurement, peer: Measurement | None, first: bool) -> str:
    notes = []
    if first and ours.outcome != "ok":
        notes.append(ours.outcome)
    if first and case.target_seconds is not None:
        met = ours.finished and ours.seconds <= case.target_seconds
        notes.append(f"target {case.target_seconds:g} s {'met' if met else 'MISSED'}")
    cells = [case.name, *_figures(ours)] if first else ["", "", ""]
    if peer is None:
        cells += ["", "", "", ""]
    else:
        ratio = ""
        if ours.finished and (peer.finished or peer.outcome == "timeout"):
            seconds = peer.seconds if peer.finished else settings.timeout
            ratio = ("" if peer.finished else "> ") + _rounded(seconds / max(ours.seconds, 1e-9))
        cells += [peer.name, *_figures(peer), ratio]
        if peer.outcome not in ("ok", "timeout"):
            notes.append(f"{peer.name}: {peer.outcome}")
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in [*cells, "; ".join(notes)]) + " |"


def _figures(side: Measurement) -> list[str]:
    if not side.finished:
        return [f"> {settings.timeout:g}" if side.outcome == "timeout" else "", ""]
    return [_rounded(side.seconds), f"{side.memory / 2**20:.0f}" if side.memory else ""]


def _rounded(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:,.0f}"
