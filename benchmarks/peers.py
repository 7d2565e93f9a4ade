"""Running other systems, as peers for the benchmarks and as oracles for the tests.

A program is taken from the environment variable named here, or else from PATH:

    ALGSTAT_SINGULAR       Singular
    ALGSTAT_M2             M2
    ALGSTAT_M2_PACKAGES    a further folder of Macaulay2 packages, if any
    ALGSTAT_MSOLVE         msolve
    ALGSTAT_GROBX_PYTHON   a Python, 3.12 or later, that has grobx; by default this one

4ti2 is found on PATH, and SymPy is called in our own process.
"""

import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import RSS_UNIT, Timed, Unavailable, program_peaks, settings

# A child's peak memory starts at its parent's, so programs are started from this small process.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
with open("usage", "w") as file:
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""

_GROBX = """
import sys, time, grobx
text, clock = open("input").read(), getattr(time, sys.argv[3])
start = clock()
basis = grobx.groebner(text, order=sys.argv[1], threads=int(sys.argv[2])).basis
print(clock() - start)
for start in range(0, len(basis), 2**20):
    sys.stdout.write(basis[start : start + 2**20])
"""


class PeerError(Exception):
    """A peer reported an error."""


@dataclass(frozen=True)
class Run:
    """What a program printed or wrote, and how long its process lasted."""

    output: str
    seconds: float


def find(name: str) -> str:
    """Return the path of a program, or raise `Unavailable`."""
    path = shutil.which(os.environ.get(f"ALGSTAT_{name.upper()}", name))
    if path is None:
        raise Unavailable(f"{name} is not installed")
    return os.path.abspath(path)


def installed(name: str) -> bool:
    """Return whether a program can be found."""
    try:
        return bool(find(name))
    except Unavailable:
        return False


def run(
    command: Sequence[str], files: Mapping[str, str], result: str | None = None, timeout: float | None = None
) -> Run:
    """Run a program in a scratch folder that holds `files`; return its output, or the file `result`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).write_text(text, "utf-8")
        with subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _LAUNCHER, *command],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(timeout=timeout)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            raise PeerError(
                f"{Path(command[0]).name} ended with {process.returncode}: {errors or output[-500:]}"
            )
        wall, cpu, peak = (folder / "usage").read_text().split()
        program_peaks.append(int(peak) * RSS_UNIT)
        return Run((folder / result).read_text() if result else output, float(cpu if settings.cpu else wall))


def singular(script: str, timeout: float | None = None) -> str:
    """Return what a Singular script prints."""
    command = [find("Singular"), "-q", "--no-rc", "--no-warn", "--no-tty", "--no-shell", "script"]
    output = run(command, {"script": script + "\nquit;\n"}, timeout=timeout).output
    if errors := [line.strip() for line in output.splitlines() if line.startswith("   ? ")]:
        raise PeerError(f"Singular: {' '.join(errors[:3])}")
    return output


def timed_singular(setup: str, work: str, summary: str) -> Timed:
    """Time `work` on Singular's own clock; the answer is the text of the expression `summary`."""
    clock = "timer" if settings.cpu else "rtimer"  # the first ticks only 100 times a second
    output = singular(
        f'system("--ticks-per-sec", 1000000);\n{setup}\nint @start = {clock};\n{work}\n'
        f'int @spent = {clock} - @start;\nprint("@" + string(@spent) + "@" + string({summary}));'
    )
    _, microseconds, answer = output.rsplit("@", 2)
    return Timed(answer.strip(), max(int(microseconds), 1) / 1e6)


def macaulay2(script: str, timeout: float | None = None) -> str:
    """Return what a Macaulay2 script prints."""
    if packages := os.environ.get("ALGSTAT_M2_PACKAGES"):
        script = f"path = append(path, {json.dumps(os.path.abspath(packages) + '/')});\n{script}"
    return run([find("M2"), "--script", "script.m2"], {"script.m2": script + "\n"}, timeout=timeout).output


def timed_macaulay2(setup: str, work: str, summary: str) -> Timed:
    """Time `work` on Macaulay2's own clock; the answer is the text of the expression `summary`."""
    timer = "timing" if settings.cpu else "elapsedTiming"
    output = macaulay2(
        f"{setup}\nsecondsSpent = first {timer} ({work});\n"
        f'print("@" | toString secondsSpent | "@" | toString({summary}))'
    )
    _, seconds, answer = output.rsplit("@", 2)
    return Timed(answer.strip(), float(seconds))


def msolve_input(names: Sequence[str], characteristic: int, polynomials: Iterable[object]) -> str:
    """Return a system in the format that msolve and grobx read."""
    body = ",\n".join(str(polynomial).replace(" ", "") for polynomial in polynomials)
    return f"{','.join(names)}\n{characteristic}\n{body}\n"


def msolve(system: str, *options: str) -> Timed:
    """Return msolve's output, without its comments, and the time of its whole process."""
    result = run([find("msolve"), "-f", "input", "-o", "output", *options], {"input": system}, "output")
    return Timed(result.output[result.output.index("[") :], result.seconds)


def grobx(system: str, order: str = "grevlex", threads: int = 1) -> Timed:
    """Return grobx's reduced basis as text, and the time of the call that made it."""
    python = os.environ.get("ALGSTAT_GROBX_PYTHON")
    if python is None and importlib.util.find_spec("grobx") is None:
        raise Unavailable("grobx is not installed")
    clock = "process_time" if settings.cpu else "perf_counter"
    command = [find(python or sys.executable), "-c", _GROBX, order, str(threads), clock]
    seconds, _, basis = run(command, {"input": system}).output.partition("\n")
    return Timed(basis, float(seconds))


def four_ti_two(tool: str, inputs: Mapping[str, Sequence[Sequence[object]]], result: str) -> Timed:
    """Run a 4ti2 tool on matrices keyed by file suffix; return the rows of the file with suffix `result`.

    For example, `four_ti_two("markov", {"mat": A}, "mar")`.
    """
    program = find(f"4ti2-{tool}" if installed(f"4ti2-{tool}") else tool)
    files = {
        f"problem.{suffix}": "".join(
            " ".join(map(str, row)) + "\n" for row in [(len(rows), len(rows[0])), *rows]
        )
        for suffix, rows in inputs.items()
    }
    done = run([program, "-q", "problem"], files, f"problem.{result}")
    return Timed([list(map(int, line.split())) for line in done.output.splitlines()[1:]], done.seconds)
