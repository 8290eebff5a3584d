"""tshark with our dissector reads every frame as `mrcheck decode` does."""

import json
import random
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.inet6 import IPv6, IPv6ExtHdrDestOpt, IPv6ExtHdrSegmentRouting
from scapy.layers.l2 import Dot1Q, Ether
from scapy.utils import RawPcapWriter, wrpcap

import mrcheck
from mrcheck_scapy import CC_STATE, PETH, SETH, MrcBTH
from mrcheck_scapy._layouts import HEADERS, OPCODES

Tshark = Callable[..., str]

ETHER = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
V4 = IP(src="192.0.2.1", dst="192.0.2.2")
V6 = IPv6(src="2001:db8::1", dst="2001:db8::2")
SRH = IPv6ExtHdrSegmentRouting(addresses=["5f00::1"])
FIELDS = {f"mrc.{name}.{field['name']}" for name, header in HEADERS.items() for field in header["fields"]}
DERIVED = {"mrc.payload_length", "mrc.trimmed", "mrc.icrc.status"}


def expected_fields(frame: mrcheck.Frame) -> dict[str, int]:
    if frame["protocol"] != "mrc":
        return {}
    values = {f"mrc.{name}.{field}": value for name in HEADERS for field, value in frame.get(name, {}).items()}
    values.update({"mrc.payload_length": frame["payload_length"], "mrc.trimmed": int(frame["trimmed"]),
                   "mrc.icrc.status": ["bad", "ok", "absent"].index(frame["icrc"])})
    return {name: int(str(value), 0) for name, value in values.items() if value is not None}


def compare(tshark: Tshark, program: Path, capture: Path) -> set[str]:
    """Gives the fields that occurred."""
    wanted = [word for name in [*FIELDS, *DERIVED, "_ws.col.Info", "_ws.lua.error"] for word in ("-e", name)]
    theirs = [packet["_source"]["layers"] for packet in json.loads(tshark("-r", capture, "-T", "json", *wanted))]
    lines = subprocess.check_output([program, "decode", capture], text=True).splitlines()
    seen: set[str] = set()
    for layers, frame, line in zip(theirs, mrcheck.decode(capture), lines, strict=True):
        (info,) = layers.pop("_ws.col.Info", None) or layers.pop("_ws.col.info", [""])
        # Later versions write a flag as a word.
        values = {name: int({"True": "1", "False": "0"}.get(text, text), 0) for name, (text,) in layers.items()}
        assert values == expected_fields(frame), line
        if frame["protocol"] == "mrc":
            assert info.removesuffix("[Packet size limited during capture]") == line.split("  ")[-1]
        seen.update(values)
    return seen


def odd_frames() -> Iterator[tuple[bytes, int]]:
    """Random headers behind every opcode, some damaged, trimmed or cut. Each comes with its length on the wire."""
    chance = random.Random(1)
    envelopes = [V4, V6, Dot1Q() / V6 / IPv6ExtHdrDestOpt(), V6 / V4, V6 / SRH / V6, V6 / SRH]
    for _ in range(600):
        envelope = chance.choice(envelopes).copy()
        if isinstance(envelope, IPv6):
            envelope.tc = chance.randrange(256)
        bth = MrcBTH(bytes([chance.choice([*OPCODES, chance.randrange(256)])]) + chance.randbytes(11))
        bth.icrc = chance.choice([None, None, None, 1])
        body = bytes(chance.choice([0, 1, 2, 0x61, 0xFF, chance.randrange(256)]) for _ in range(chance.randrange(60)))
        udp = UDP(sport=chance.choice([0, 53, 69, 123, 4789, 4791, 50000, 50000]), dport=chance.choice([4791, 4971]),
                  len=chance.choice([None, None, None, 1068, 24]))
        frame = bytes(ETHER / envelope / udp / bth / body) + chance.choice([b"", b"FCS!"])
        yield frame[:chance.choice([len(frame)] * 4 + [len(frame) - chance.randrange(30)])], len(frame)


def write_capture(frames: Iterable[tuple[bytes, int]]) -> Path:
    with RawPcapWriter("frames.pcap", linktype=1) as writer:
        writer.write_header(None)
        for frame, length in frames:
            writer.write_packet(frame, sec=0, usec=0, wirelen=length)
    return Path("frames.pcap")


# Each of the joined captures starts at time 0.
@pytest.mark.filterwarnings("ignore:.*all.pcapng. offset .*. frame .* is ")
def test_every_field_of_a_runs_frames(tshark: Tshark, program: Path, tmp_path: Path) -> None:
    patterns = ["wire/re*-formats", "wire/srv6-*", "reordering/hole-then-fill", "endpoint/*", "nacks/*",
                "timestamps/*"]
    captures = [tmp_path / str(case.capture) for case in mrcheck.run(select=patterns, out=tmp_path).tests]
    for reading in ("srv6-icrc-outer", "trim-nack-icrc-true-length"):
        result = mrcheck.run(f"reference:{reading}", select=["wire/responder-formats"], out=tmp_path / reading)
        captures += [tmp_path / reading / str(case.capture) for case in result.tests]
    # Joined pcapng files are one file of several sections, and tshark is slow to start.
    joined = tmp_path / "all.pcapng"
    joined.write_bytes(b"".join(path.read_bytes() for path in captures if path.stat().st_size < 100_000))
    assert compare(tshark, program, joined) == FIELDS | DERIVED


def test_every_field_of_odd_frames(tshark: Tshark, program: Path) -> None:
    assert compare(tshark, program, write_capture(odd_frames())) == FIELDS | DERIVED


def test_third_party_frames(tshark: Tshark, program: Path, vectors: list[dict[str, Any]]) -> None:
    frames = (bytes.fromhex(vector["hex"]) for vector in vectors)
    assert "mrc.seth.sack_bitmap" in compare(tshark, program, write_capture((frame, len(frame)) for frame in frames))


def test_holes_are_shown_and_filtered_across_the_wrap(tshark: Tshark) -> None:
    sacks = [SETH(cack_psn=0xFFFFFD, sack_offset=1, sack_bitmap=bitmap) / CC_STATE() for bitmap in (0b101000, 0b100)]
    wrpcap("sacks.pcap", [ETHER / V6 / UDP() / MrcBTH() / sack for sack in sacks])
    (line,) = tshark("-r", "sacks.pcap", "-Y", "mrc.seth.hole == 0").splitlines()
    assert "cack=0xfffffd trigger=0xfffffd holes=0xfffffe-0x000000,0x000002 " in line


def test_plain_roce_is_left_to_wiresharks_own_dissector(tshark: Tshark) -> None:
    def roce(opcode: int, kept: int | None = None, **ports: int) -> tuple[bytes, int]:
        frame = bytes(ETHER / V4 / UDP(**ports) / MrcBTH(opcode=opcode) / bytes(20))
        return frame[:kept], len(frame)

    capture = write_capture([roce(0x0A), roce(0x0A, kept=60), roce(0x11), roce(0xDE, sport=4791, dport=50000)])
    assert tshark("-r", capture, "-Y", "mrc") == ""

    def details(text: str) -> list[str]:
        return [line for line in text.splitlines() if "Protocols in frame" not in line]

    ours = tshark("-r", capture, "-V")
    assert ours.count("Base Transport Header") == 4
    assert details(ours) == details(tshark("-r", capture, "-V", "-o", "mrc.ports:1"))


@pytest.mark.parametrize("ports, found", [(None, [4791, 4971]), ("5000", [5000]), ("4971,5000-5001", [4971, 5000])])
def test_the_port_preference(tshark: Tshark, ports: str | None, found: list[int]) -> None:
    wrpcap("probes.pcap", ETHER / V6 / UDP(dport=[4791, 4971, 5000]) / MrcBTH() / PETH())
    preference = ["-o", f"mrc.ports:{ports}"] if ports else []
    assert tshark("-2", "-r", "probes.pcap", *preference, "-Y", "mrc", "-T", "fields", "-e", "udp.dstport").split() == [
        str(port) for port in found]


def test_the_icrc_check_can_be_turned_off(tshark: Tshark) -> None:
    wrpcap("bad.pcap", ETHER / V6 / UDP() / MrcBTH(icrc=1) / PETH())
    assert "[bad iCRC]" in tshark("-r", "bad.pcap", "-Y", "mrc.icrc.bad")
    assert "Probe" in tshark("-r", "bad.pcap", "-o", "mrc.check_icrc:false", "-Y", 'mrc.icrc.status == "unchecked"')
