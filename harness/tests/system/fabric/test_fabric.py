"""Scenarios as a user runs them. MRCHECK names the program."""

import functools
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, NamedTuple

PAGE = Path(__file__).resolve().parents[4] / "docs" / "fabric.md"
SMALL = "{base: planes-4x100, t0s: 2, nics_per_t0: 4, t1s: 2}"
STREAM = "stream: {from: 0, to: 4, depth: 8}"


class Run(NamedTuple):
    status: int
    printed: str
    result: Any
    # Of the first case's capture.
    decoded: list[Any]


def program(*arguments: str, folder: str | None = None) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([os.environ["MRCHECK"], *arguments], cwd=folder, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def run(*arguments: str, files: dict[str, str] | None = None, decode: bool = False) -> Run:
    with tempfile.TemporaryDirectory(prefix="mrcheck-test-") as folder:
        for name, text in (files or {}).items():
            Path(folder, name).write_text(text, encoding="utf-8")
        done = program("run", "--out", "out", *arguments, folder=folder)
        path = Path(folder, "out", "result.json")
        result = json.loads(path.read_bytes()) if path.exists() else None
        lines = program("decode", "--json", "out/" + result["tests"][0]["capture"], folder=folder) if decode else None
        frames = [json.loads(line) for line in lines.stdout.splitlines() if line.startswith("{")] if lines else []
        return Run(done.returncode, done.stdout, result, frames)


def scenario(*steps: str, topology: str = SMALL, requirements: str = "SEG-08") -> str:
    listed = "".join(f"  - {step}\n" for step in steps)
    return f"purpose: A trial.\ntopology: {topology}\nrequirements: [{requirements}]\nsteps:\n{listed}"


def run_text(text: str, device: str = "reference", decode: bool = False) -> Run:
    return run("--dut", device, "--tests", "case.yaml", files={"case.yaml": text}, decode=decode)


@functools.cache
def all_on_reference() -> Run:
    return run("--select", "fabric/*", "--strict")


def figures(result: Any, name: str) -> dict[str, float]:
    """`name` is an id without its folder, followed by the values of its matrix."""
    for test in result["tests"]:
        if " ".join([test["id"].removeprefix("fabric/"), *test["params"].values()]) == name:
            return {row["name"]: row["value"] for row in test["measurements"]}
    raise KeyError(name)


def reference(name: str) -> dict[str, float]:
    return figures(all_on_reference().result, name)


class OnTheReference(unittest.TestCase):
    def test_every_scenario_passes_without_a_warning(self) -> None:
        done = all_on_reference()
        self.assertEqual((done.status, done.result["warnings"]), (0, []), done.printed)
        self.assertGreaterEqual(len({test["id"] for test in done.result["tests"]}), 15)
        for test in done.result["tests"]:
            self.assertEqual((test["verdict"], test["headers_only"]), ("pass", True), test["id"])
            self.assertEqual(test["charts"][0]["title"], "Goodput", test["id"])

    def test_it_does_what_is_expected_of_mrc(self) -> None:
        flap, t1, incast = reference("nic-links-flap"), reference("t1-fails"), reference("incast")
        self.assertAlmostEqual(flap["down: stream goodput"] / flap["before: stream goodput"], 0.5, delta=0.02)
        self.assertGreater(flap["after: stream goodput"] / flap["before: stream goodput"], 0.99)
        self.assertGreater(t1["down: stream goodput"] / t1["before: stream goodput"], 0.98)
        self.assertGreaterEqual(incast["together: incast fairness"], 0.95)
        self.assertGreaterEqual(incast["together: bystander goodput"] / incast["alone: bystander goodput"], 0.9)
        for forwarding in ("srv6", "structured-ev", "ecmp"):
            self.assertGreaterEqual(reference(f"permutation {forwarding}")["permutation share of line rate"], 90)

    def test_goodput_is_the_line_rate_less_the_headers(self) -> None:
        # Ethernet with framing 38, two IPv6 headers 80, UDP 8, BTH 12, METH 4, RETH 16, iCRC 4.
        self.assertAlmostEqual(reference("incast")["alone: bystander goodput"], 400 * 4096 / (4096 + 162), delta=0.6)

    def test_the_table_beside_the_paper_is_true(self) -> None:
        rows = re.findall(r"^\|.*\| ([\d.]+)[^|]* \| `([^`]+)`, `([^`]+)` \|$", PAGE.read_text(encoding="utf-8"), re.M)
        self.assertGreaterEqual(len(rows), 15)
        for shown, name, measurement in rows:
            with self.subTest(name=name, measurement=measurement):
                self.assertEqual(f"{reference(name)[measurement]:.{len(shown.partition('.')[2])}f}", shown)


class Defects(unittest.TestCase):
    def beside_reference(self, defect: str, name: str, measurement: str) -> tuple[float, float]:
        done = run("--dut", f"reference:{defect}", "--select", "fabric/" + name.split()[0])
        return figures(done.result, name)[measurement], reference(name)[measurement]

    def test_those_in_congestion_control_show(self) -> None:
        faulty, sound = self.beside_reference("window-never-grows", "oversubscribed 1", "stream goodput")
        self.assertLess(faulty, 0.8 * sound)
        faulty, sound = self.beside_reference("marks-never-cut-window", "oversubscribed 1", "trimmed by switches")
        self.assertGreater(faulty, 2 * sound)
        faulty, sound = self.beside_reference("marked-ev-not-skipped", "two-flows-one-ev", "together: pinned goodput")
        self.assertLess(faulty, 0.8 * sound)

    def test_those_in_failover_show(self) -> None:
        faulty, sound = self.beside_reference("dead-path-unnoticed", "t1-fails", "time to leave a dead path")
        self.assertGreater(faulty, 2 * sound)
        deserted = "repaired links never used again"
        faulty, sound = self.beside_reference("bad-ev-never-restored", "uplinks-flap", deserted)
        self.assertEqual((faulty > 0, sound), (True, 0))
        faulty, sound = self.beside_reference("first-plane-only", "t1-fails", "before: stream goodput")
        self.assertLess(faulty, 0.15 * sound)

    def test_a_finding_points_to_its_frame_in_a_capture_of_headers(self) -> None:
        done = run_text(scenario(STREAM, "wait: 300us", "drop: {rate: 1%}", "wait: 600us"),
                        "reference:ooo-count-includes-holes", decode=True)
        self.assertEqual(done.status, 1)
        finding = done.result["findings"][0]
        self.assertEqual(finding["requirement"], "SACK-12")
        claimed = re.match(r"at NIC 4: ooo_count is (\d+)", finding["message"])
        assert claimed is not None
        self.assertEqual(done.decoded[finding["frame"] - 1]["cc_state"]["ooo_count"], int(claimed[1]))
        self.assertLessEqual(len(done.decoded), 2048)

    def test_data_that_is_acknowledged_but_not_in_memory_fails(self) -> None:
        done = run_text(scenario(STREAM, "drop: {rate: 1%}", "wait: 200us"), "reference:early-last-not-placed")
        self.assertEqual(done.status, 1)
        self.assertRegex(done.printed, "SEG-08(.|\n)*has completed, but memory")

    def test_a_wrong_byte_is_found_although_payloads_are_not_stored(self) -> None:
        for defect, message, rule in [("last-address-not-advanced", 16384, "SEG-02"),
                                      ("last-word-of-region-lost", 16384, "SEG-08"),
                                      ("pad-is-placed", 16381, "SEG-08"),
                                      ("padded-write-bad-icrc", 16381, "WIRE-13"),
                                      ("status-written-to-source", 16384, "SEG-13")]:
            with self.subTest(defect):
                step = f"permutation: {{nics: 0..7, message: {message}, depth: 4, count: 4}}"
                done = run_text(scenario(step), f"reference:{defect}")
                self.assertEqual(done.status, 1)
                self.assertIn(rule, [finding["requirement"] for finding in done.result["findings"]])


class Verdicts(unittest.TestCase):
    def test_no_legal_variant_is_accused(self) -> None:
        text = scenario("stream: {from: 0, to: 4, both_ways: true, depth: 8, immediate: true}",
                        "incast: {from: 1..3, to: 4, count: 8}", "drop: {rate: 1%}", "wait: 40us",
                        "down: {nic: 0, plane: 1}", "wait: 60us", "repair: all", "wait: 40us")
        rows = [line.split() for line in program("list", "variants").stdout.splitlines()]
        names = [row[0] for row in rows if row[1] == "endpoint"]
        self.assertGreater(len(names), 50)
        for name in names:
            with self.subTest(name):
                done = run_text(text + "setup: {retry_exponential: 25}\n", f"reference:{name}")
                self.assertIn(done.result["tests"][0]["verdict"], ("pass", "not_applicable"), done.printed)

    def test_a_fault_that_hits_nothing_gives_no_verdict(self) -> None:
        done = run_text(scenario(STREAM, "down: {nic: 7}", "wait: 50us"))
        self.assertEqual(done.status, 3)
        self.assertIn("the fault at case.yaml:6 never hit a frame", done.printed)

    def test_a_requirement_that_never_came_up_gives_no_verdict(self) -> None:
        done = run_text(scenario(STREAM, "wait: 20us", requirements="TRIM-02"))
        self.assertEqual(done.status, 3)
        self.assertIn("the situation that TRIM-02 governs did not occur", done.printed)

    def test_data_that_cannot_arrive_gives_no_pass(self) -> None:
        done = run_text(scenario(STREAM, "wait: 20us", "down: {t0: 1}"))
        self.assertEqual(done.status, 3)
        self.assertIn("the QP from NIC 0 to NIC 4", done.printed)

    def test_a_slow_device_gets_a_slow_fabric_and_the_result_says_so(self) -> None:
        done = run_text(scenario(STREAM, "wait: 20us"), "reference:slow-device")
        self.assertEqual(figures(done.result, "case")["rates scaled down by"], 15)

    def test_a_reply_may_wait_for_a_slow_port(self) -> None:
        done = run_text(scenario("incast: {from: 1..3, to: 0, both_ways: true, count: 4}",
                                 topology="{planes: 2, rate: 1G, nics_per_t0: 4, buffer: 16KiB}"))
        self.assertEqual((done.status, done.result["findings"]), (0, []), done.printed)

    def test_only_switches_that_carry_traffic_exist(self) -> None:
        done = run_text(scenario("stream: {from: 0, to: 1, count: 4}", topology="planes-8x100-full"))
        self.assertEqual(figures(done.result, "case")["switches in use"], 8)


class Input(unittest.TestCase):
    def test_a_topology_may_be_a_file_beside_the_test(self) -> None:
        done = run("--tests", "case.yaml", files={
            "lab.yaml": "planes: 2\nrate: 25G\nnics_per_t0: 4\nlinks: [{plane: 1, rate: 10Gb/s}]\n",
            "case.yaml": scenario("stream: {from: 0, to: 4}", "wait: 100us", "measure: {for: 400us}",
                                  topology="lab.yaml")})
        self.assertEqual(done.status, 0, done.printed)
        self.assertAlmostEqual(figures(done.result, "case")["stream goodput"], 35 * 0.962, delta=0.5)

    def test_mistakes_are_named_with_their_line(self) -> None:
        for text, complaint in [
            (scenario(STREAM, topology="planes-8x10"), ":2: .*no built-in topology.*planes-8x100"),
            (scenario(STREAM, topology="{planes: 9}"), ":2: "),
            (scenario(STREAM, topology="{rate: fast}"), ":2: "),
            (scenario(STREAM, topology="{base: case.yaml}"), ":1: unknown key"),
            (scenario("stream: {from: 0, to: 8}"), ":5: "),
            (scenario("stream: {from: 1, to: 1}"), ":5: .*send to itself"),
            (scenario("strem: {from: 0, to: 1}"), ":5: .*did you mean 'stream'"),
            (scenario(STREAM, STREAM), ":6: .*named 'stream' too"),
            (scenario(STREAM, "repair: all"), ":6: .*no fault to repair"),
            (scenario(STREAM, "down: {nic: 0, t1: 0}"), ":6: .*no link joins"),
            (scenario(STREAM, "roce: {from: 0, to: 5}"), ":6: .*NIC 0 has other traffic"),
            (scenario(STREAM, "repeat: {times: 1000, steps: [repeat: {times: 1000, steps: [wait: 1us]}]}"), "at most"),
            (scenario("wait: 1us"), "no step starts MRC traffic"),
        ]:
            with self.subTest(text):
                done = run_text(text)
                self.assertEqual(done.status, 2)
                self.assertRegex(done.printed, complaint)

    def test_the_page_names_every_built_in_topology(self) -> None:
        page = PAGE.read_text(encoding="utf-8")
        names = [line.split()[0] for line in program("list", "topologies").stdout.splitlines()]
        self.assertGreaterEqual(len(names), 8)
        for name in names:
            self.assertIn(f"`{name}`", page)
            self.assertIn("description:", program("explain", name).stdout)
