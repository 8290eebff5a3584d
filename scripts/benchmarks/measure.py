"""Runs commands in turn, and prints each comparison as a row of a Markdown table."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Command = Sequence[str | Path]
Measure = Callable[[], float]


@dataclass
class Usage:
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(command: Command, folder: Path | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} gave status {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def usage_of(command: Command, folder: Path) -> Usage:
    output = run(["time", "-f", "%e %U %S %M", "-o", folder / "usage", *command], folder)
    seconds, user, system, kibibytes = map(float, (folder / "usage").read_text().split())
    return Usage(output, seconds, user + system, kibibytes * 1024 / 1e6)


def frames_a_second(frames: int, command: Command) -> Measure:
    def rate() -> float:
        started = time.perf_counter()
        run(command)
        return frames / (time.perf_counter() - started)

    return rate


def number(value: float) -> str:
    return f"{value / 1e6:.3g} M" if value >= 1e4 else f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


class Table:
    """`missed` says whether any row has missed its target."""

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds
        self.missed = False
        print("| Work | Beside | Median | Least to most | Target | The two medians |\n|---|---|---|---|---|---|")

    def in_turns(self, **measures: Measure) -> dict[str, list[float]]:
        """So that a disturbance falls on all of them."""
        rounds = [{name: measure() for name, measure in measures.items()} for _ in range(self.rounds)]
        return {name: [one[name] for one in rounds] for name in measures}

    def row(self, work: str, values: list[float], unit: str, *, least: float | None = None, most: float | None = None,
            beside: str = "", detail: str = "") -> None:
        middle = median(values)
        is_missed = (least is not None and middle < least) or (most is not None and middle > most)
        self.missed |= is_missed
        target = f"at least {least:,g}{unit}" if least else f"at most {most:,g}{unit}" if most else ""
        spread = f"{number(min(values))} to {number(max(values))}" if len(values) > 1 else ""
        print(f"| {work} | {beside} | {number(middle)}{unit} | {spread} | {target}{', missed' if is_missed else ''} "
              f"| {detail} |", flush=True)

    def ratio(self, work: str, beside: str, ours: list[float], theirs: list[float], *, least: float | None = None,
              most: float | None = None, unit: str = "frames/s") -> None:
        self.row(work, [our / their for our, their in zip(ours, theirs)], "x", least=least, most=most, beside=beside,
                 detail=f"{number(median(ours))} and {number(median(theirs))} {unit}")

    def skip(self, work: str, reason: str) -> None:
        print(f"| {work} | | not measured: {reason} | | | |", flush=True)
