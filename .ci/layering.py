"""Usage: layering.py PROGRAM. Checks the dependency rules of docs/architecture.md, from the repository root."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from sources import FOLDERS, files_in, includes_of, lines_of

# The subfolders of each folder, lowest first. A file may include its own folder, and the folders before it. A folder's
# own files stand at ".". Tests stand above all the code of their library.
ORDER = {
    "": "spec traffic dut-adapters reports harness",
    "spec": "base data wire host json result coverage judge",
    "spec/judge": "core device congestion requester responder capture endpoint switch",
    "traffic": "os clock ports capture endpoint fabric inline generate scapy",
    "traffic/ports": ". xdp",
    "traffic/inline": "rules . xdp",
    "dut-adapters": "api reference exec live switch agent provider rtl veth",
    "dut-adapters/reference": ". endpoint mutants switch",
    "dut-adapters/reference/endpoint": ". defects variants",
    "dut-adapters/switch": "shell qemu",
    "reports": "causes text frames json charts html export",
    "harness": "input device case recorder driver benches run evidence tools cli python",
    "harness/benches": ". endpoint inline switch fabric",
    "harness/benches/endpoint": ". steps",
    "harness/run": "figures .",
    "harness/tools": "analyze verify bundle detect generate report doctor explore interop selftest",
    "harness/cli": ". usage",
}
# Reports are made from a result alone.
KEPT_APART = {("reports", "traffic"), ("reports", "dut-adapters")}
REAL_TIME = re.compile(
    r"_clock::now\b|\b(clock_gettime|gettimeofday|timespec_get|timerfd_create|sleep_for|sleep_until"
    r"|(u|nano|clock_nano)?sleep|__rdtscp?)\s*\(|(std|(?<!\w))::(time|clock)\s*\(|\btime\s*\((nullptr|NULL|0)\)"
)


def our_includes(path: Path) -> Iterator[tuple[str, Path]]:
    return ((place, header) for place, header, is_ours in includes_of(path) if is_ours)


def why_not(source: Path, header: Path) -> str | None:
    """Compares the two folders at the first level where they part."""
    for depth, (ours, theirs) in enumerate(zip([*source.parent.parts, "."], [*header.parent.parts, "."])):
        if ours == theirs:
            continue
        if ours == "tests" or (theirs != "tests" and "tests" in source.parts[1:-1] and depth > 0):
            break
        parent = "/".join(source.parts[:depth])
        order = ORDER.get(parent, "").split()
        if ours not in order or theirs not in order:
            return f"give {ours} and {theirs} their places in {parent} in ORDER"
        if order.index(theirs) > order.index(ours) or (ours, theirs) in KEPT_APART:
            return f"{Path(parent, ours)} may not include {header}"
        break
    return None


def wrong_includes(sources: list[Path]) -> Iterator[str]:
    for source in sources:
        for place, header in our_includes(source):
            if header.parts[0] not in FOLDERS or ".." in header.parts:
                yield f"{place}: write {header} as a path from the repository root"
            elif fault := why_not(source, header):
                yield f"{place}: {fault}"


def judge_in_player(sources: list[Path]) -> Iterator[str]:
    """Follows includes through other folders too."""
    waiting = [source for source in sources if source.is_relative_to("traffic/endpoint")]
    reached = set(waiting)
    while waiting:
        for place, header in our_includes(waiting.pop()):
            if header.is_relative_to("spec/judge"):
                yield f"{place}: {header} becomes part of traffic/endpoint, which must not know its judge"
            elif header not in reached and header.exists():
                reached.add(header)
                waiting.append(header)


def real_time(sources: list[Path]) -> Iterator[str]:
    for source in sources:
        if any(source.is_relative_to(f"traffic/{folder}") for folder in ("os", "clock", "ports")):
            continue
        for place, line in lines_of(source):
            if REAL_TIME.search(line.split("//")[0]):
                yield f"{place}: only traffic/os, clock and ports may read a clock or sleep"


def named_defects(program: str) -> Iterator[str]:
    listing = subprocess.run([program, "list", "defects"], check=True, stdout=subprocess.PIPE, text=True).stdout
    defects = {line.split()[0] for line in listing.splitlines()}
    if not defects:
        yield f"{program} lists no defect"
    for folder in ("spec", "testcases", "harness"):
        for path in files_in([folder], ".cpp", ".h", ".py", ".yaml"):
            if path.parts[0] == "harness" and "tests" in path.parts:
                continue
            for place, line in lines_of(path):
                for name in defects.intersection(re.findall(r"[\w-]+", line)):
                    yield f"{place}: names the defect {name}, which has to be caught by its behaviour alone"


def main(program: str) -> int:
    sources = files_in(FOLDERS, ".cpp", ".h")
    faults = [*wrong_includes(sources), *judge_in_player(sources), *real_time(sources), *named_defects(program)]
    print("\n".join(faults) or f"{len(sources)} files keep to the layering")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
