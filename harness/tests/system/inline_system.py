"""Usage: inline_system.py PROGRAM CLASS. Runs the in-line bench: `Model` in virtual time, and the others with XDP."""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PROGRAM = Path(sys.argv.pop(1)).resolve()
ENVIRONMENT = os.environ | {"LC_ALL": "C", "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}:/sbin:/usr/sbin"}
BEHAVIOURS = ("reordering/*", "retransmission/*", "congestion/*", "failover/*", "paths/*")


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def mrcheck(self, *arguments: str, before: tuple[str, ...] = ()) -> subprocess.CompletedProcess[str]:
        command = [*before, str(PROGRAM), *arguments]
        return subprocess.run(command, capture_output=True, env=ENVIRONMENT, cwd=self.folder, text=True, check=False)

    def run_on(self, dut: str, *patterns: str, out: str = "out", before: tuple[str, ...] = ()) -> Any:
        selection = [word for pattern in patterns for word in ("--select", pattern)]
        finished = self.mrcheck("run", "--dut", dut, "--out", out, *selection, before=before)
        self.assertIn(finished.returncode, (0, 1, 3), finished.stderr)
        return json.loads((self.folder / out / "result.json").read_text(encoding="utf-8"))

    def write(self, name: str, document: Any) -> str:
        (self.folder / name).write_text(json.dumps(document), encoding="utf-8")
        return name

    def assert_behaviours_are_tested(self, dut: str) -> None:
        result = self.run_on(dut, *BEHAVIOURS)
        tests = result["tests"]
        others = [(test["id"], test["verdict"], test["reason"]) for test in tests if test["verdict"] != "pass"]
        print(f"{len(tests) - len(others)} of {len(tests)} cases passed on {dut}")
        self.assertEqual([finding for finding in result["findings"] if finding["severity"] == "fail"], [])
        self.assertLessEqual(len(others), len(tests) / 5, others)
        self.assertGreater(sum(test.get("bench") == "in-line" for test in tests), len(tests) / 2)
        verified = self.mrcheck("verify", "out")
        self.assertEqual(verified.returncode, 0, verified.stdout + verified.stderr)


class Model(Case):
    def test_a_device_with_fixed_timers_gets_its_tests(self) -> None:
        self.assert_behaviours_are_tested("reference-inline:fixed-timers")

    def test_the_peers_fault_is_in_the_report_and_not_among_the_findings(self) -> None:
        result = self.run_on("reference-inline:fixed-timers,peer=bitmap-shifted", "retransmission/several-holes")
        self.assertEqual((result["verdict"], result["findings"]), ("inconclusive", []))
        self.assertIn("the peer, not the device, broke SACK-09", result["warnings"][0])
        page = (self.folder / "out/report.html").read_text(encoding="utf-8")
        for words in ("the peer, not the device, broke SACK-09", "in-line bench"):
            self.assertIn(words, page)
        self.assertEqual(self.mrcheck("verify", "out").returncode, 0)


class Suite(Case):
    def test_a_device_with_fixed_timers_gets_its_tests(self) -> None:
        self.assert_behaviours_are_tested("reference-xdp:fixed-timers")


class Lab(Case):
    """A vendor's steps, with two providers for the NICs. The tester has t0 towards the device, and t1."""

    def lab(self, then: str = ":") -> tuple[str, ...]:
        pair = "ip link add t$n mtu 9000 up type veth peer name d$n mtu 9000; ip link set d$n up"
        links = f"for n in 0 1; do {pair}; ethtool -K t$n rxvlan off; ethtool -K d$n gro on; done"
        return ("unshare", "-n", "sh", "-ec", f'{links}; {then}; exec "$@"', "sh")

    def nic(self, name: str = "nic.yaml", peer_port: str = "t1", peer_command: str = "mrcheck-agent") -> str:
        library = str(PROGRAM.parent / "libmrcheck-provider.so")

        def agent(interface: str, command: str, more: str = "") -> dict[str, Any]:
            variables = f"MRCHECK_PROVIDER_INTERFACES={interface} MRCHECK_PROVIDER_CONTROL=@{interface} {more}"
            return {"mode": "real-time", "command": f"export {variables}; {command}",
                    "settings": {"library": library, "verbs_library": library, "async_events": "descriptor"},
                    "hooks": dict.fromkeys(("configure", "health", "load_evs"), "mrcheck-provider-tool")}

        peer = {"exec": agent("d1", peer_command, "MRCHECK_PROVIDER_LATENCY_US=30000"), "ports": [peer_port]}
        lab = {"adapter": "exec", "exec": agent("d0", "mrcheck-agent"), "ports": ["t0"], "peer": peer,
               "timing": {"reaction_time": "200us", "frame_gap": "1ns"},
               "inline": {"latency": "4ms", "host_call": "30ms", "shortest_hold": "200us"},
               "real_time": {"tester_lateness": "2ms", "link_wait": "200ms", "repeats": 20, "buffer": "8MiB"}}
        claims = {"capabilities": ["ipv6", "explicit_evs", "trim_nack", "trimmable_dscp", "trim_last_hop"]}
        return self.write(name, {"claims": claims, "lab": lab})

    def test_doctor_passes_a_sound_lab_and_a_run_uses_both_benches(self) -> None:
        doctor = self.mrcheck("doctor", "--dut", self.nic(), before=self.lab())
        for subject in ("t1 link", "t0 queues", "t1 queues", "XDP", "peer's adapter", "in-line: round trip"):
            self.assertRegex(doctor.stdout, "ok +" + subject)
        result = self.run_on("nic.yaml", "retransmission/several-holes", "reordering/follow-up-sack", before=self.lab())
        self.assertEqual([(test["verdict"], test["bench"]) for test in result["tests"]],
                         [("pass", "software"), ("pass", "in-line")], result["tests"])

    def test_doctor_names_each_problem(self) -> None:
        problems: tuple[tuple[str, dict[str, str], str], ...] = (
            ("ip link set lo up; ethtool -K lo gro off", {"peer_port": "lo"}, "XDP: interface lo: .*has no native XDP"),
            ("ethtool -K t1 rxvlan on", {}, "XDP: .*ethtool -K t1 rxvlan off"),
            ("ip link add t2 mtu 9000 numrxqueues 4 up type veth peer name d2 mtu 9000; ip link set d2 up",
             {"peer_port": "t2"}, "t2 queues: .*4 receive queues.*ethtool -L t2 rx 1"),
            (":", {"peer_command": "echo no licence >&2; exit 9"}, "peer's adapter: .*no licence"),
        )

        def examine(number: int) -> subprocess.CompletedProcess[str]:
            spoil, device, _ = problems[number]
            return self.mrcheck("doctor", "--dut", self.nic(f"{number}.yaml", **device), before=self.lab(spoil))

        with ThreadPoolExecutor(len(problems)) as pool:
            doctors = list(pool.map(examine, range(len(problems))))
        for (_, _, wanted), doctor in zip(problems, doctors):
            with self.subTest(wanted):
                self.assertEqual(doctor.returncode, 1, doctor.stdout + doctor.stderr)
                self.assertRegex(doctor.stdout, "PROBLEM +" + wanted)

    def test_the_program_is_detached_even_if_mrcheck_is_killed(self) -> None:
        keeper = self.enterContext(subprocess.Popen([*self.lab(), "sh", "-c", "echo up; cat"], env=ENVIRONMENT,
                                                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        assert keeper.stdout is not None
        self.assertIn("up\n", iter(keeper.stdout.readline, ""))
        inside = ("nsenter", f"--net=/proc/{keeper.pid}/ns/net")

        def await_attached(wanted: int) -> None:
            deadline = time.monotonic() + 60
            while subprocess.check_output([*inside, "ip", "link"], env=ENVIRONMENT).count(b"prog/xdp") != wanted:
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.05)

        command = [*inside, str(PROGRAM), "run", "--dut", self.nic(), "--select", "failover/dead-ev-abandoned"]
        with subprocess.Popen(command, env=ENVIRONMENT, cwd=self.folder, stdout=subprocess.DEVNULL) as running:
            try:
                await_attached(2)
            finally:
                running.kill()
        await_attached(0)

    def test_each_end_is_blamed_for_its_own_defect(self) -> None:
        trials = (
            ("changes", "no-fast-retransmit", "retransmission/fast-repair.1", "LOSS-01"),
            ("changes", "marks-never-cut-window", "congestion/marks-with-delay-cut", "CC-06"),
            ("changes", "denied-ev-used", "failover/denied-ev", "EV-03"),
            ("peer", "bitmap-shifted", "retransmission/several-holes", "SACK-09"),
        )

        def run_trial(trial: tuple[str, str, str, str]) -> Any:
            end, defect, test, _ = trial
            lab: dict[str, Any] = {"adapter": "xdp", "changes": ["fixed-timers"], "real_time": {"repeats": 20}}
            lab[end] = {"changes": [defect]} if end == "peer" else ["fixed-timers", defect]
            return self.run_on(self.write(defect + ".yaml", {"lab": lab}), test, out=defect)

        with ThreadPoolExecutor(4) as pool:
            for (end, defect, _, requirement), result in zip(trials, pool.map(run_trial, trials)):
                with self.subTest(defect):
                    (test,) = result["tests"]
                    blamed = test.get("peer_findings", []) if end == "peer" else result["findings"]
                    self.assertIn(requirement, {finding["requirement"] for finding in blamed}, test)
                    self.assertEqual((test["bench"], test["verdict"] == "inconclusive"), ("in-line", end == "peer"))


if __name__ == "__main__":
    if sys.argv[1:] != ["Model"] and os.geteuid() != 0:
        print("Skipped: XDP needs root")
        sys.exit(77)
    unittest.main()
