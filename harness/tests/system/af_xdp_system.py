"""Usage: af_xdp_system.py PROGRAM. The commands with AF_XDP ports, on a veth pair in a namespace of the test's own."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
ENVIRONMENT = os.environ | {"LC_ALL": "C", "PATH": f"{os.environ['PATH']}:/sbin:/usr/sbin"}
PAIR = ("ip link add near mtu 9000 type veth peer name far mtu 9000; "
        "for end in near far; do ip link set $end addrgenmode none; ip link set $end up; done")


class Commands(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        keeper = self.enterContext(subprocess.Popen(["unshare", "-n", "sh", "-ec", PAIR + "; echo up; cat"], text=True,
                                                    env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert keeper.stdout is not None
        self.assertEqual(keeper.stdout.readline(), "up\n")
        self.inside = ["nsenter", f"--net=/proc/{keeper.pid}/ns/net"]

    def call(self, *command: str, status: int = 0) -> str:
        """Gives all that it printed."""
        done = subprocess.run([*self.inside, *command], env=ENVIRONMENT, cwd=self.folder, text=True, check=False,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def write(self, name: str, document: Any) -> str:
        (self.folder / name).write_text(json.dumps(document), encoding="utf-8")
        return name

    def result(self, out: str) -> Any:
        return json.loads((self.folder / out / "result.json").read_text(encoding="utf-8"))

    def watch(self, *options: str) -> "subprocess.Popen[str]":
        command = [*self.inside, PROGRAM, "analyze", "--live", "far", "--port-kind", "af-xdp", *options]
        command += ["--out", "live"]
        watcher = self.enterContext(subprocess.Popen(command, env=ENVIRONMENT, cwd=self.folder, text=True,
                                                     stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(watcher.kill)
        assert watcher.stderr is not None
        self.assertIn("watching far", watcher.stderr.readline())
        return watcher

    def send(self, traffic: str) -> int:
        printed = self.call(PROGRAM, "generate", traffic, "--interface", "near", "--rate", "max")
        self.assertRegex(printed, r"\ASent \d+ frames")
        return int(printed.split()[1])

    def test_large_frames_are_judged_as_in_a_file(self) -> None:
        faults = [{"drop": {"psn": 9}}, {"trim": {"psn": 20}}, {"reorder": {"probability": "10%", "behind": "1..8"}}]
        traffic = self.write("traffic.yaml", {"qps": 2, "packets": 600, "pmtu": 4096, "envelope": "srv6-srh", "vlan": 7,
                                              "faults": faults})
        frames = self.call(PROGRAM, "generate", traffic, "--out", "traffic.pcap").split()[1]
        from_file = self.call(PROGRAM, "analyze", "traffic.pcap", "--at", "responder", "--out", "file")
        watcher = self.watch("--at", "responder", "--count", frames, "--time", "60s")
        self.send(traffic)
        live = watcher.communicate()[0]

        def summary(text: str) -> list[str]:
            return [line for line in text.splitlines() if line.startswith(("requirements:", "frames:", "verdict:"))]

        self.assertEqual((watcher.returncode, len(summary(live)), summary(live)), (0, 3, summary(from_file)), live)
        self.assertNotIn("xdp", self.call("ip", "link"))

    def test_each_frame_that_found_no_room_is_reported_and_accuses_nobody(self) -> None:
        traffic = self.write("traffic.yaml", {"packets": 20000, "pmtu": 256})
        watcher = self.watch("--at", "responder")
        watcher.send_signal(signal.SIGSTOP)
        os.waitpid(watcher.pid, os.WUNTRACED)
        sent = self.send(traffic)
        watcher.send_signal(signal.SIGCONT)
        watcher.send_signal(signal.SIGINT)
        printed = watcher.communicate()[0]
        # 64 MiB hold this many.
        self.assertIn("of which 16384 MRC", printed)
        self.assertIn(f"dropped {sent - 16384} frames", " ".join(self.result("live")["warnings"]))
        self.assertEqual(self.result("live")["findings"], [])

    def test_the_program_is_gone_after_a_kill(self) -> None:
        watcher = self.watch()
        self.assertIn("prog/xdp", self.call("ip", "link"))
        watcher.kill()
        deadline = time.monotonic() + 60
        while "xdp" in self.call("ip", "link"):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def test_what_cannot_work_is_refused_with_its_cause(self) -> None:
        watch = (PROGRAM, "analyze", "--port-kind", "af-xdp", "--time", "1s", "--live")
        self.assertIn("XDP needs root", self.call("setpriv", "--bounding-set=-bpf,-sys_admin", *watch, "far", status=2))
        self.assertIn("cannot lock", self.call("prlimit", "--memlock=65536", "setpriv", "--bounding-set=-ipc_lock",
                                               *watch, "far", status=2))
        self.call("ip", "link", "set", "lo", "up")
        self.assertIn("has no native XDP", self.call(*watch, "lo", status=2))
        with_peer = self.write("peer.yaml", {"lab": {"adapter": "xdp", "port_kind": "af-xdp"}})
        self.assertRegex(self.call(PROGRAM, "doctor", "--dut", with_peer, status=2), "peer.yaml:1: .*needs pcap")

    def test_only_the_default_of_generate_gives_way_to_libpcap(self) -> None:
        send = ("prlimit", "--memlock=65536", "setpriv", "--bounding-set=-ipc_lock", PROGRAM, "generate",
                self.write("traffic.yaml", {"packets": 10}), "--interface", "near", "--rate", "max")
        self.assertRegex(self.call(*send), "through libpcap.*cannot lock.*\nSent ")
        self.assertIn("cannot lock", self.call(*send, "--port-kind", "af-xdp", status=2))

    def test_a_run_in_real_time_finds_a_defect(self) -> None:
        lab = {"adapter": "veth", "changes": ["bitmap-shifted"], "port_kind": "af-xdp", "real_time": {"repeats": 20}}
        self.call(PROGRAM, "run", "--dut", self.write("nic.yaml", {"lab": lab}), "--out", "out", "--select",
                  "reordering/asymmetric-bitmap", status=1)
        result = self.result("out")
        self.assertEqual(result["setup"]["port kind"], "af-xdp")
        self.assertIn("SACK-09", {finding["requirement"] for finding in result["findings"]})


if __name__ == "__main__":
    if os.geteuid() != 0:
        print("Skipped: XDP needs root")
        sys.exit(77)
    unittest.main()
