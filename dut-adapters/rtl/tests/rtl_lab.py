"""What the tests of the RTL kit share. $MRCHECK is the program in its build folder."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = Path(os.environ["MRCHECK"])
TESTS = Path(__file__).resolve().parent
EXAMPLE = TESTS.parent / "example"
FRAMINGS = ["text", "binary", "compact"]
Message = dict[str, Any]


@dataclass
class Run:
    status: int
    output: str
    folder: Path

    @property
    def result(self) -> Message:
        return dict(json.loads((self.folder / "result.json").read_text()))

    def cases(self, *verdicts: str) -> list[Message]:
        return [case for case in self.result["tests"] if case["verdict"] in verdicts]


def mrcheck(*words: object, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          env=os.environ | environment)


def run(device: Path, folder: Path, *words: str, select: tuple[str, ...] = (), **environment: str) -> Run:
    done = mrcheck("run", "--dut", device, "--out", folder, *words, *(f"--select={one}" for one in select),
                   **environment)
    return Run(done.returncode, done.stdout, folder)


def device_file(path: Path, command: list[str], **settings: str) -> Path:
    path.write_text(json.dumps({
        "claims": {"capabilities": ["ipv6"], "lacks": ["requester"]},
        "lab": {"adapter": "exec", "exec": {"command": command, "mode": "lock-step", "settings": settings,
                                            "start_watchdog": "900s", "watchdog": "120s"}}}))
    return path


class Peer:
    """Plays mrcheck's side of the protocol. It has begun a case."""

    def __init__(self, process: subprocess.Popen[bytes], framing: str, settings: dict[str, str]) -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies = process.stdin, process.stdout
        self.framing, self.id, self.now = framing, 0, 0
        self.is_binary = framing != "text"
        self.attached = b""
        self.wakes: list[int] = []
        self.frames: list[tuple[int, int, bytes]] = []
        self.greeting = self.ask("hello", versions=[1], mode="lock-step", settings=settings,
                                 framings=FRAMINGS[1:FRAMINGS.index(framing) + 1])["result"]
        self.ask("begin", seed="0x2a")

    def bytes_of(self, member: Any) -> bytes:
        assert isinstance(member, list) == self.is_binary
        return self.attached[member[0]:member[0] + member[1]] if self.is_binary else bytes.fromhex(member)

    def in_full(self, numbers: list[int]) -> Message:
        assert self.framing == "compact"
        end_of_wakes = 2 + numbers[1]
        planes, lengths = numbers[end_of_wakes::2], numbers[end_of_wakes + 1::2]
        frames = [{"plane": plane, "bytes": [sum(lengths[:i]), lengths[i]]} for i, plane in enumerate(planes)]
        return {"id": numbers[0], "wake_ns": numbers[2:end_of_wakes], "frames": frames, "attached": sum(lengths),
                "completions": [], "events": []}

    def ask(self, op: str, data: bytes = b"", **members: object) -> Message:
        self.id += 1
        if data:
            members |= {"bytes": [0, len(data)], "attached": len(data)} if self.is_binary else {"bytes": data.hex()}
        request: object = {"id": self.id, "op": op, "now_ns": self.now} | members
        if self.framing == "compact" and op in ("wake", "deliver"):
            request = [self.id, self.now, int("polling" in members), *([members["plane"], len(data)] if data else [])]
        self.requests.write(json.dumps(request).encode() + b"\n" + (data if self.is_binary else b""))
        self.requests.flush()
        line = self.replies.readline()
        while self.id == 1 and line and not line.startswith(b"{"):
            line = self.replies.readline()
        reply: Message = self.in_full(json.loads(line)) if line.startswith(b"[") else json.loads(line)
        assert reply["id"] == self.id
        self.attached = self.replies.read(reply.get("attached", 0))
        self.wakes += reply.get("wake_ns", [])
        self.frames += [(self.now, frame["plane"], self.bytes_of(frame["bytes"])) for frame in reply.get("frames", [])]
        return reply

    def run_until_idle(self) -> None:
        while self.wakes:
            self.now = self.wakes.pop(0)
            assert "error" not in self.ask("wake") and self.now < 1_000_000


@contextmanager
def peer_of(command: list[str], framing: str = "compact", **settings: str) -> Iterator[Peer]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Peer(process, framing, settings)


def check_loopback(command: list[str]) -> None:
    """For loopback.sv, whose planes are 1, 3 and 160 bytes wide, and stall."""
    sent = [bytes((size + 7 * i) % 256 for i in range(size)) for size in (1, 63, 64, 65, 159, 160, 161, 320, 701)]
    with peer_of(command) as peer:
        for frame in sent:
            for plane in range(3):
                peer.ask("deliver", frame, plane=plane)
        peer.run_until_idle()
        for plane in range(3):
            assert [frame for _, on, frame in peer.frames if on == plane] == sent
        # A day of cycles would never end.
        peer.now = 86_400 * 10**9
        assert not peer.ask("wake")["wake_ns"]


def check_trouble_costs_one_case(command: list[str], trouble: str, message: str, folder: Path) -> None:
    """The trouble comes with a frame that has a VLAN tag, which only the first of the two tests sends."""
    for name, setup in ("a", "{vlan: true}"), ("b", "{}"):
        (folder / f"{name}.yaml").write_text(
            f"{{purpose: x, dut: responder, requirements: [WIRE-02], setup: {setup}, steps: [write: {{}}]}}")
    done = run(device_file(folder / "device.json", command, trouble=trouble), folder / "out",
               f"--tests={folder}/a.yaml", f"--tests={folder}/b.yaml")
    hit, spared = done.result["tests"]
    assert hit["verdict"] == "inconclusive" and message in hit["reason"], done.output
    assert spared["frames"] >= 2 and "adapter" not in spared["reason"], done.output
