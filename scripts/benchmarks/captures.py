"""The benchmarks of `analyze` and `generate`."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import Command, Measure, Table, frames_a_second, run, usage_of

TRAFFIC = """
qps: {qps}
responders: {responders}
packets: {packets}
pmtu: {pmtu}
write: 1MiB
envelope: srv6
planes: 4
evs: 64
spray: random
sack_every: 8
faults:
  - reorder: {{probability: 10%, behind: 1..16}}
"""
# Scapy's own RoCE layer, in the same envelope. Over IPv6, Debian's version spares itself the iCRC.
SCAPY = """
import logging, sys, time
from scapy.contrib.roce import BTH
from scapy.layers.inet6 import IPv6, UDP, Ether
logging.disable()
count = int(sys.argv[1])
started = time.perf_counter()
for psn in range(count):
    bytes(Ether(src="02:00:00:00:01:00", dst="02:00:00:00:02:00") / IPv6(src="5f00:0:1::", dst="5f00:0:1000:3000:2::")
          / IPv6(src="2001:db8::1", dst="2001:db8::2", fl=psn % 64) / UDP(sport=0xc100 + psn % 64, dport=4791, chksum=0)
          / BTH(opcode=0xc7, dqpn=0x100, psn=psn) / bytes(20 + 256))
print(count / (time.perf_counter() - started))
"""
VETH = "ip link add near type veth peer name far && ip link set near up && ip link set far up"
AT = ("--at", "responder")


def in_namespace(command: Command) -> Command:
    return ["unshare", "-Urn", "sh", "-c", VETH + ' && exec "$@"', "sh", *command]


def reported(command: Command, pattern: str) -> re.Match[str]:
    found = re.search(pattern, run(command))
    if not found:
        sys.exit(f"{command} did not print its measurement")
    return found


def reported_rate(frames: int, command: Command, pattern: str) -> Measure:
    """By the program's own account of its time, which leaves out loading."""

    def rate() -> float:
        found = reported(command, pattern)
        return frames / (float(found[1]) * {"us": 1e-6, "ms": 1e-3, "s": 1}[found[2]])

    return rate


@dataclass
class Capture:
    description: Path
    path: Path
    frames: int

    def reload(self) -> None:
        """As for a capture that was brought: Linux may cache what it reads in larger pages than what it writes."""
        with self.path.open("rb", buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            while file.read(128 << 10):
                pass


@dataclass
class CaptureBench:
    program: Path
    folder: Path
    table: Table
    packets: int

    def describe(self, packets: int, pmtu: int = 256, qps: int = 16) -> Path:
        path = self.folder / f"{packets}-{pmtu}-{qps}.yaml"
        path.write_text(TRAFFIC.format(packets=packets, pmtu=pmtu, qps=qps, responders=1 + qps // 32768))
        return path

    @contextmanager
    def capture(self, packets: int, pmtu: int = 256) -> Iterator[Capture]:
        """Only one exists at a time, which keeps the files under 2 GB."""
        description = self.describe(packets, pmtu)
        path = description.with_suffix(".pcap")
        frames = int(run([self.program, "generate", description, "--out", path]).split()[1])
        with path.open() as written:
            os.fsync(written.fileno())  # or the disk would be busy while we measure
        yield Capture(description, path, frames)
        path.unlink()

    def analyze_command(self, *options: str | Path) -> Command:
        return [self.program, "analyze", *options, "--replace", "--out", self.folder / "out"]

    def analyze(self, capture: Capture, jobs: int) -> Measure:
        return frames_a_second(capture.frames, self.analyze_command(capture.path, *AT, "--jobs", str(jobs)))

    def beside_tcpdump(self, capture: Capture, payload: str, target: float) -> None:
        table = self.table
        tcpdump = frames_a_second(capture.frames, ["tcpdump", "-r", capture.path, "--count"])
        fresh = table.in_turns(tcpdump=tcpdump, one=self.analyze(capture, 1))
        capture.reload()
        rates = table.in_turns(tcpdump=tcpdump, one=self.analyze(capture, 1), two=self.analyze(capture, 2))
        table.ratio(f"`analyze --at responder`, {payload}", "`tcpdump --count`", rates["one"], rates["tcpdump"],
                    least=target)
        table.ratio("the same, just written", "`tcpdump --count`", fresh["one"], fresh["tcpdump"], least=target)
        table.ratio("the same with `--jobs 2`", "`--jobs 1`", rates["two"], rates["one"], least=1.8)

    def serial_share(self, capture: Capture) -> None:
        work = "the share of that work that threads cannot share"
        meter = self.program.with_name("analyze_benchmark")
        if not meter.exists():
            return self.table.skip(work, f"{meter.name} is missing; scripts/test builds it")
        shares = self.table.in_turns(share=lambda: 100 * float(reported([meter, capture.path], r"^[\d.]+")[0]))
        self.table.row(work, shares["share"], "%", most=10)

    def beside_slow_tools(self, capture: Capture) -> None:
        frames = min(capture.frames, 100_000)
        fields = ["-T", "fields", "-e", "infiniband.bth.destqp", "-e", "infiniband.bth.psn"]
        rates = self.table.in_turns(
            tshark=frames_a_second(frames, ["tshark", "-n", "-r", capture.path, "-c", str(frames), *fields]),
            analyze=self.analyze(capture, 1),
            scapy=lambda: float(run([sys.executable, "-I", "-c", SCAPY, "300"])),
            generate=frames_a_second(capture.frames,
                                     [self.program, "generate", capture.description, "--out", os.devnull]))
        self.table.ratio("`analyze --at responder`, 256 B", "`tshark -T fields`", rates["analyze"], rates["tshark"],
                         least=150)
        self.table.ratio("`generate`, 256 B", "Scapy", rates["generate"], rates["scapy"], least=3000)

    def reading(self) -> None:
        with self.capture(self.packets) as small:
            self.beside_tcpdump(small, "256 B", 1)
            self.serial_share(small)
            self.beside_slow_tools(small)
        with self.capture(self.packets // 10, 4096) as large:
            self.beside_tcpdump(large, "4 KiB", 1.5)

    def sending(self) -> None:
        work = "`generate --rate max` on a veth"
        if subprocess.run(in_namespace(["true"]), capture_output=True).returncode != 0:
            return self.table.skip(work, "no private network namespace can be made")
        with self.capture(self.packets // 10) as capture:
            def ours(*options: str) -> Measure:
                command: Command = [self.program, "generate", capture.description, "--interface", "near", "--rate",
                                    "max", *options]
                return reported_rate(capture.frames, in_namespace(command), r" in ([\d.]+) (us|ms|s)")

            theirs = in_namespace(["tcpreplay", "--topspeed", "--preload-pcap", "-i", "near", capture.path])
            rates = self.table.in_turns(ours=ours(), pcap=ours("--port-kind", "pcap"),
                                        theirs=reported_rate(capture.frames, theirs, r"sent in ([\d.]+) (s)econds"))
        beside = "`tcpreplay --topspeed --preload-pcap`"
        self.table.ratio(work, beside, rates["ours"], rates["theirs"], least=2)
        self.table.ratio("the same with `--port-kind pcap`", beside, rates["pcap"], rates["theirs"])

    def memory(self) -> None:
        def row(what: str, command: Command, most: int) -> None:
            self.table.row(f"memory of `analyze --at responder`, {what}", [usage_of(command, self.folder).megabytes],
                           " MB", most=most)

        def piped(description: Path) -> Command:
            """So that the traffic needs no room on the disk."""
            return ["sh", "-c", '"$1" generate "$0" --out - | "$@"', description, *self.analyze_command("-", *AT)]

        with self.capture(self.packets // 10) as tenth:
            row("a tenth of the 256 B file", self.analyze_command(tenth.path, *AT), 256)
        with self.capture(self.packets) as whole:
            row("the whole file", self.analyze_command(whole.path, *AT), 256)
            row("the same with `--jobs 64`", self.analyze_command(whole.path, *AT, "--jobs", "64"), 256)
        row("ten times as much from a pipe", piped(self.describe(10 * self.packets)), 256)
        connections = max(1, self.packets // 40)
        row(f"{connections:,} connections from a pipe", piped(self.describe(40 * connections, qps=connections)), 1000)
