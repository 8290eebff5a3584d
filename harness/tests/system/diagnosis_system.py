"""Usage: diagnosis_system.py PROGRAM. Causes and suspects, on devices and captures whose faults are known."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAM = Path(sys.argv.pop(1)).resolve()
THREE_BUGS = "reference:bitmap-shifted,rtx-sticks,nack-version-one"
TRAFFIC = {"qps": 24, "packets": 48000, "evs": 32, "planes": 4, "pmtu": 256}
BACKGROUND = {"drop": {"probability": "1%"}}


def ev(number: int) -> str:
    return f"EV 0x{0xc100 + number:04x}{0x1a00 + number:04x}"


def named(result: Any) -> list[tuple[str, str, str]]:
    return [(suspect["symptom"], suspect["kind"], suspect["name"]) for suspect in result["suspects"]]


class Case(unittest.TestCase):
    printed = ""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def mrcheck(self, status: int, *arguments: str) -> str:
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def result_of(self, status: int, *arguments: str) -> Any:
        self.printed = self.mrcheck(status, *arguments, "--out", "out", "--replace")
        return json.loads((self.folder / "out/result.json").read_bytes())

    def write(self, name: str, document: Any) -> str:
        (self.folder / name).write_text(json.dumps(document), encoding="utf-8")
        return name


class Causes(Case):
    def run_on(self, dut: str, *patterns: str) -> Any:
        return self.result_of(1, "run", "--dut", dut, *(f"--select={pattern}" for pattern in patterns))

    def test_three_bugs_give_three_causes_and_no_working_field_is_blamed(self) -> None:
        result = self.run_on(THREE_BUGS, "reordering/*", "trimming/*", "nacks/*", "window/slides-with-cack",
                             "failover/denied-port-carries-no-feedback")
        self.assertEqual(sorted(cause["requirement"] for cause in result["causes"]), ["SACK-09", "WIRE-05", "WIRE-14"])
        self.assertNotIn("cc_state.ooo_count", {finding["field"] for finding in result["findings"]})
        self.assertRegex(self.printed, r"\ARunning .*\n(\[.*\n)*Cause 1 of 3: SACK-09 in \d+ test cases")
        summary = self.mrcheck(0, "report", "out")
        self.assertLess(summary.index("3 causes"), summary.index("### Findings"))
        for cause in result["causes"]:
            for text in (self.printed, summary):
                self.assertIn(f"frame {cause['frame']}", text)
                self.assertIn(cause["again"], text)
            self.assertTrue((self.folder / "out" / cause["capture"]).is_file())
        self.mrcheck(0, "verify", "out")

        # As release 0.1.0 stored it.
        del result["causes"], result["suspects"]
        self.write("out/result.json", result)
        self.assertIn("3 causes", self.mrcheck(0, "report", "out"))

    def test_a_cause_lists_what_follows_from_it(self) -> None:
        tests = "window/last-psn-inside", "window/slides-with-cack"
        causes = self.run_on("reference:window-one-short", *tests)["causes"]
        self.assertEqual([cause["requirement"] for cause in causes], ["WIN-02"])
        self.assertIn("SEG-08", causes[0]["follows"])

    def test_a_cause_names_the_condition_that_its_cases_share(self) -> None:
        causes = self.run_on("reference:trimmed-bytes-counted", "trimming/*", "reordering/*")["causes"]
        self.assertEqual([cause["conditions"] for cause in causes], [["only after a trim"]])
        self.assertEqual(self.run_on("reference:rcvd-bytes-rounded-down", "wire/*")["causes"][0]["conditions"], [])

    def test_what_breaks_only_in_busy_cases_is_no_cause_of_its_own(self) -> None:
        others = ["sacks/*", "reordering/*", *(f"coverage/responder-transfers.{number}" for number in range(28, 44))]
        causes = self.run_on("reference:window-does-not-wrap", "window/psn-wrap-responder", *others)["causes"]
        self.assertEqual([cause["requirement"] for cause in causes], ["WIN-08"])
        self.assertIn("PROBE-05", causes[0]["follows"])
        self.assertIn("wrap", causes[0]["conditions"][0])
        causes = self.run_on("reference:wrapped-writes-dropped", "wire/srv6*", *others)["causes"]
        self.assertEqual([(cause["requirement"], cause["conditions"][0]) for cause in causes],
                         [("EV-14", "only over SRv6")])


class SuspectsInACapture(Case):
    def analyze(self, *faults: Any, at: tuple[str, ...] = (), file: str = "made.pcapng", **settings: Any) -> Any:
        self.mrcheck(0, "generate", self.write("made.yaml", TRAFFIC | settings | {"faults": faults}), "--out", file)
        return self.result_of(0, "analyze", file, *at)

    def test_a_dead_and_a_lossy_path_are_named_once_each(self) -> None:
        faults = {"drop": {"ev": 9, "probability": "10%"}}, {"black_hole": {"ev": 20, "psn": "800.."}}
        for at in ((), ("--at", "responder")):
            result = self.analyze(*faults, at=at)
            self.assertEqual(named(result), [("dead", "path", ev(20)), ("lossy", "path", ev(9))])
        dead, lossy = result["suspects"]
        self.assertEqual((dead["connections"], lossy["connections"], lossy["healthy"]["lost"]), (24, 24, 0))
        self.assertAlmostEqual(lossy["figures"]["lost"] / lossy["figures"]["writes"], 0.1, delta=0.03)
        length = result["connections"]["busiest"][0]["duration_ns"]
        self.assertAlmostEqual(dead["since_ns"] / length, 0.4, delta=0.03)
        self.assertEqual([path["name"] for path in result["paths"]["worst"][:2]], [ev(20), ev(9)])
        self.assertGreaterEqual(result["charts"][-1]["series"][0]["points"][-1][0], length)
        self.assertTrue(self.printed.startswith(f"SUSPECT dead path {ev(20)}"), self.printed)

    def test_the_smallest_part_that_explains_the_paths_is_named(self) -> None:
        tenth = {"probability": "10%"}
        rows: list[tuple[Any, dict[str, Any], list[tuple[str, str, str]]]] = [
            ({"drop": {"plane": 2} | tenth}, {"envelope": "srv6"}, [("lossy", "plane", "2")]),
            ({"drop": {"plane": 2} | tenth}, {"file": "one-port.pcap"}, [("lossy", "plane", "2")]),
            ({"black_hole": {"plane": 1, "psn": "900.."}}, {"spray": "random"}, [("dead", "plane", "1")]),
            ({"drop": {"qp": 5} | tenth}, {}, [("lossy", "connection", "0x105 > 0x208105")]),
            ({"drop": {"qp": 2} | tenth}, {"spray": "random"}, [("lossy", "connection", "0x102 > 0x208102")]),
            ({"drop": {"plane": 3, "psn": "700..1100", "attempt": "1..7"}}, {"spray": "random"},
             [("dead", "plane", "3")]),
            ({"drop": {"ev": [1, 5]} | tenth}, {}, [("lossy", "path", ev(1)), ("lossy", "path", ev(5))]),
            ({"drop": {"ev": 9, "probability": "25%"}}, {"spray": "random"}, [("lossy", "path", ev(9))]),
            ({"corrupt": {"ev": 3} | tenth}, {}, [("lossy", "path", ev(3))]),
            ({"trim": {"ev": 7} | tenth}, {"envelope": "srv6"}, [("congested", "path", "5f00:0:1003:3007:2003:2::")]),
            ({"mark": {"plane": 3} | tenth}, {}, [("congested", "plane", "3")]),
            ({"reorder": {"ev": 6, "behind": 12}}, {}, [("slow", "path", ev(6))])]
        for fault, settings, expected in rows:
            with self.subTest(fault=fault, settings=settings):
                self.assertEqual(sorted(named(self.analyze(fault, BACKGROUND, **settings))), expected)

    def test_trouble_that_is_spread_evenly_names_nothing(self) -> None:
        rough = ({"drop": {"probability": "5%"}}, {"trim": {"probability": "3%"}}, {"mark": {"probability": "10%"}},
                 {"reorder": {"probability": "20%", "behind": "1..16"}})
        for seed, spray in enumerate(("in-turn", "random")):
            for faults in ((), (BACKGROUND,), rough):
                with self.subTest(spray=spray, faults=faults):
                    self.assertEqual(self.analyze(*faults, spray=spray, seed=seed + 1, envelope="srv6")["suspects"], [])


class SuspectsInAScenario(Case):
    """Three T0s talk to each other, so that a link and its switches carry different paths."""

    def suspects(self, *fault: Any) -> list[tuple[str, str, str]]:
        traffic = [{"stream": {"from": one, "to": other, "both_ways": True, "depth": 8, "as": f"from {one}"}}
                   for one, other in ((0, 2), (3, 4), (5, 1))]
        scenario = {"purpose": "Its fault is known.", "requirements": ["SEG-08"],
                    "topology": {"planes": 2, "t0s": 3, "nics_per_t0": 2, "t1s": 4, "rate": "50G"},
                    "steps": [*traffic, {"wait": "100us"}, *fault, {"wait": "700us"}]}
        return named(self.result_of(0, "run", "--tests", self.write("scenario.yaml", scenario)))

    def first_suspect(self, *fault: Any) -> list[tuple[str, str, str]]:
        return self.suspects(*fault)[:1]

    def test_no_other_part_is_blamed_with_the_faulty_one(self) -> None:
        rows: list[tuple[Any, tuple[str, str, str]]] = [
            # Routes do not name the link of their own sender.
            ({"down": {"plane": 1, "nic": 4}}, ("dead", "link", "0x4802-0xc800")),
            # Its writes are resent before they arrive, and it delays the replies of other paths.
            ({"delay": {"plane": 1, "t0": 2, "t1": 3, "by": "20us"}}, ("slow", "link", "0x4802-0x8803")),
            # The requesters give its paths up, so that some of them look dead.
            ({"drop": {"plane": 0, "t1": 1, "rate": "25%"}}, ("lossy", "switch", "0x8001"))]
        for fault, expected in rows:
            with self.subTest(fault=fault):
                self.assertEqual(self.suspects(fault), [expected])

    def test_the_known_fault_is_named_first(self) -> None:
        link, switch = {"plane": 1, "t0": 2, "t1": 3}, {"plane": 1, "t1": 2}
        places = ((link, "link", "0x4802-0x8803"), (switch, "switch", "0x8802"), ({"plane": 1}, "plane", "1"))
        faults: tuple[tuple[str, dict[str, str], str], ...] = (
            ("down", {}, "dead"), ("drop", {}, "dead"), ("drop", {"rate": "10%"}, "lossy"),
            ("delay", {"by": "6us"}, "slow"))
        for where, kind, name in places:
            for step, settings, symptom in faults:
                with self.subTest(step=step, where=where, settings=settings):
                    self.assertEqual(self.first_suspect({step: where | settings}), [(symptom, kind, name)])
        self.assertEqual(self.first_suspect({"slow": link | {"to": "10%"}}), [("congested", "link", "0x4802-0x8803")])

    def test_a_healthy_fabric_has_none(self) -> None:
        self.assertEqual(self.first_suspect(), [])
        self.assertEqual(self.first_suspect({"drop": {"rate": "1%"}}), [])


if __name__ == "__main__":
    unittest.main()
