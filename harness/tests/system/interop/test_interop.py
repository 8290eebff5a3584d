"""`interop` and `compare` as a user runs them. MRCHECK names the program."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

MRCHECK = os.environ["MRCHECK"]
HERE = Path(__file__).resolve().parent
OTHER_READING = "reference:bitmap-order-msb-first"
FAULTY = "reference:ooo-count-includes-holes"


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="mrcheck-test-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def program(self, status: int, *arguments: str, within: tuple[str, ...] = ()) -> str:
        done = subprocess.run([*within, MRCHECK, *arguments], cwd=self.folder, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if done.returncode == 77:
            self.skipTest("the system allows no network namespace")
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def interop(self, status: int, *devices: str) -> str:
        return self.program(status, "interop", *(f"--dut={device}" for device in devices))

    def result(self) -> Any:
        return json.loads((self.folder / "mrcheck-out" / "result.json").read_bytes())

    def cells(self) -> dict[str, Any]:
        return {"ABCD"[cell["requester"]] + "ABCD"[cell["responder"]]: cell
                for cell in self.result()["interop"]["cells"]}

    def device(self, name: str, content: Any) -> str:
        (self.folder / name).write_text(json.dumps(content), encoding="utf-8")
        return name


def blame(cell: Any) -> set[tuple[str, str]]:
    return {(breach["side"], breach["requirement"]) for breach in cell["breaches"]}


def clashes(cell: Any) -> list[tuple[str, str, str]]:
    return [(clash["reading"], clash["requester_option"], clash["responder_option"]) for clash in cell["clashes"]]


def figures(test: Any) -> dict[str, float]:
    return {row["name"]: row["value"] for row in test["measurements"]}


class ThroughTheFabric(InFolder):
    def test_a_clean_cell_a_clash_and_a_defect(self) -> None:
        # The file does not name the reading, so it has to be found out.
        served = self.device("served.yaml", {
            "claims": {"capabilities": ["ipv6", "srv6", "explicit_evs", "multi_plane", "trim_nack", "trim_last_hop",
                                        "trimmable_dscp", "retransmit_dscp", "probes", "endpoint_ops"]},
            "lab": {"adapter": "exec",
                    "exec": {"mode": "lock-step", "command": f"mrcheck serve --dut {OTHER_READING}"}}})
        printed = self.interop(1, "reference", "reference:sack-every-packet", served, FAULTY)
        cells = self.cells()
        self.assertEqual(len(cells), 12)
        for pair in ("AB", "BA", "DA"):
            self.assertEqual((cells[pair]["verdict"], blame(cells[pair]), clashes(cells[pair])), ("pass", set(), []))
        for pair, options in (("AC", ("lsb-first", "msb-first")), ("CA", ("msb-first", "lsb-first"))):
            self.assertEqual((cells[pair]["verdict"], blame(cells[pair]), clashes(cells[pair])),
                             ("fail", set(), [("bitmap-order", *options)]))
        self.assertEqual((cells["AD"]["verdict"], blame(cells["AD"])), ("fail", {("responder", "SACK-12")}))
        self.assertEqual(blame(cells["CD"]), {("responder", "SACK-12")}, "a clash must not hide a defect")
        self.assertEqual({finding["device"] for finding in self.result()["findings"]}, {FAULTY})
        self.assertRegex(printed, r"\nA +- +PASS +FAIL +FAIL +reference\n")

        self.assertEqual([(cause["requirement"], cause["device"]) for cause in self.result()["causes"]],
                         [("SACK-12", FAULTY)])
        self.assertNotIn("not_tested", {test["verdict"] for test in self.result()["tests"]})
        self.assertIn("Neither side is at fault", printed)
        self.assertIn("reference-to-D/loss/responder", cells["CD"]["tests"])

        finding = self.result()["findings"][0]
        self.assertEqual(finding["context"]["lanes"], ["reference", FAULTY])
        frames = self.program(0, "decode", "mrcheck-out/" + finding["capture"]).splitlines()
        self.assertIn("SACK", frames[finding["frame"] - 1])
        self.assertIn("stores no evidence", self.program(3, "verify", "mrcheck-out"))
        (self.folder / "mrcheck-out" / finding["capture"]).write_bytes(b"")
        self.assertIn(finding["capture"], self.program(1, "verify", "mrcheck-out"))

    def test_no_reading_gets_a_side_blamed(self) -> None:
        for reading, option, verdict in (
                ("udp-port", "port-4971", "warn"), ("first-msn", "zero", "warn"), ("control-p-key", "zero", "fail"),
                ("entropy-halves", "port-low", "fail"), ("feedback-qpn-order", "responder-first", "fail"),
                ("srv6-flow-label", "outer", "fail"), ("srv6-icrc", "outer", "fail"),
                ("trim-nack-icrc", "true-length", "fail"), ("port-mask-origin", "bit-one", "fail")):
            with self.subTest(reading):
                self.interop(int(verdict == "fail"), "reference", f"reference:{reading}-{option}")
                self.assertEqual(self.result()["findings"], [])
                for cell in self.cells().values():
                    self.assertEqual((cell["verdict"], [clash[0] for clash in clashes(cell)]), (verdict, [reading]))

    def test_only_readings_that_matter_count(self) -> None:
        self.interop(0, "reference:barest,srv6-flow-label-outer", "reference:ack-above-hole-immediate")
        self.assertEqual([cell["verdict"] for cell in self.cells().values()], ["pass", "pass"])

    def test_wrong_usage(self) -> None:
        self.assertIn("two devices", self.interop(2, "reference"))
        self.assertIn("--direct", self.program(2, "interop", "--dut=reference", "--dut=reference", "--qps=2"))
        self.assertIn("real-time", self.program(2, "interop", "--dut=reference", "--dut=reference", "--direct"))


class Compare(InFolder):
    def run_suite(self, status: int, device: str, out: str) -> str:
        self.program(status, "run", "--dut", device, "--out", out, "--select", "reordering/hole-then-fill",
                     "--select", "reordering/completions-in-order")
        return out + "/result.json"

    def test_it_predicts_what_interop_finds(self) -> None:
        def summary(printed: str) -> list[str]:
            return re.findall(r"^[AB]  .*|^\w+ . → .|They differ on .*|The \w+, \S+ broke [\w-]+", printed, re.M)

        first = self.run_suite(0, "reference", "a")
        for device, alone, together in (("reference:sack-every-packet", 0, 0), (OTHER_READING, 0, 1), (FAULTY, 1, 1)):
            with self.subTest(device):
                predicted = summary(self.program(together, "compare", first, self.run_suite(alone, device, "b")))
                self.assertEqual(predicted, summary(self.interop(together, "reference", device)))
                self.assertGreaterEqual(len(predicted), 2 + 2 * together)

    def test_it_lists_what_changed_between_versions(self) -> None:
        def version(firmware: str, status: int, changes: list[str]) -> str:
            name = self.device("nic.yaml", {"identity": {"model": "NIC-1", "firmware": firmware},
                                            "lab": {"adapter": "reference", "changes": changes}})
            return self.run_suite(status, name, firmware)

        old = version("v1", 0, [])
        new = version("v2", 1, ["ooo-count-includes-holes"])
        printed = self.program(1, "compare", old, new)
        self.assertIn("  SACK-12: pass → fail\n", printed)
        self.assertIn("  firmware: v1 → v2\n", printed)
        self.assertIn("  SACK-12: fail → pass\n", self.program(0, "compare", new, old))
        self.assertIn("Nothing changed", self.program(0, "compare", "v1", "v1"))

    def test_it_predicts_no_pass_for_an_untested_role(self) -> None:
        self.program(0, "run", "--out", "a", "--select", "reordering/hole-then-fill")
        self.assertIn("not tested in that role",
                      self.program(3, "compare", "a", self.run_suite(0, "reference:sack-rarely", "b")))

    def test_bad_input(self) -> None:
        self.assertIn("none.json", self.program(2, "compare", "none.json", "none.json"))
        self.assertIn("odd.json", self.program(2, "compare", self.device("odd.json", [1]), "odd.json"))


class TwoProviders(InFolder):
    def provider(self, side: str, address: str, changes: str = "", before: str = "") -> str:
        library = str(Path(MRCHECK).with_name("libmrcheck-provider.so"))
        command = (f"{before} MRCHECK_PROVIDER_INTERFACES={side}0,{side}1 MRCHECK_PROVIDER_ADDRESS={address} "
                   f"MRCHECK_PROVIDER_CHANGES={changes} mrcheck-agent")
        return self.device(side + ".yaml", {"lab": {
            "adapter": "exec", "device": {"ipv6": address}, "timing": {"reaction_time": "16ms"},
            "exec": {"mode": "real-time", "command": command,
                     "settings": {"library": library, "verbs_library": library, "async_events": "descriptor"}}}})

    def direct(self, status: int, *arguments: str, changes: str = "", before: str = "", tap: str = "", leaf: str = "",
               time: str = "300ms") -> str:
        if tap and not shutil.which("dumpcap"):
            self.skipTest("dumpcap is not installed")
        return self.program(status, "interop", "--direct", f"--time={time}", "--qps=8", "--message=32KiB",
                            "--dut", self.provider("left", "2001:db8::a"),
                            "--dut", self.provider("right", "2001:db8::b", changes, before),
                            *arguments, *(["--tap", tap] if tap else []),
                            within=("env", f"TAP={tap}", f"LEAF={leaf}", str(HERE / "two-providers")))


class Direct(TwoProviders):
    def test_two_providers_outlast_a_link(self) -> None:
        self.direct(0, "--fault", "ip link set left1 down && echo down >>log",
                    "--repair", "ip link set left1 up && echo up >>log", tap="tap.pcapng")
        self.assertEqual([cell["verdict"] for cell in self.cells().values()], ["pass", "pass"])
        self.assertEqual((self.folder / "log").read_text(encoding="utf-8").split(), ["down", "up"] * 2)
        self.assertGreater(self.result()["frames"]["mrc"], 0)
        for test in self.result()["tests"]:
            self.assertGreaterEqual(figures(test)["messages"], 16)
            self.assertGreater(figures(test)["memory checked"], 8 * 32768)

    def test_wrong_data_fails_the_pair(self) -> None:
        # The second device fills its memory with other bytes than it was told to, and so sends them.
        self.direct(1, before="""sed -u 's/"fill_seed":"[^"]*"/"fill_seed":"0x1"/' |""")
        self.assertEqual([cell["verdict"] for cell in self.cells().values()], ["pass", "fail"])
        self.assertIn("memory at", self.cells()["BA"]["reason"])

    def test_a_tap_names_the_side(self) -> None:
        self.direct(1, changes="sack-ids-from-top-bits", tap="tap.pcapng")
        self.assertEqual(blame(self.cells()["AB"]), {("responder", "SACK-18")})

    def made_taps(self, *faults: Any) -> list[str]:
        """One file for each plane, of traffic between the two devices whose faults are known."""
        traffic = {"qps": 4, "packets": 6000, "pmtu": 256, "planes": 2, "evs": 16, "spray": "random", "faults": faults,
                   "requester": {"address": "2001:db8::a"}, "responder": {"address": "2001:db8::b"}}
        self.program(0, "generate", self.device("made.yaml", traffic), "--out", "made.pcap")
        rest = memoryview((self.folder / "made.pcap").read_bytes())
        header, rest = rest[:24], rest[24:]
        by_macs: dict[frozenset[bytes], bytearray] = {}
        while rest:
            size = 16 + int.from_bytes(rest[8:12], "little")
            macs = frozenset((bytes(rest[16:22]), bytes(rest[22:28])))
            by_macs.setdefault(macs, bytearray(header)).extend(rest[:size])
            rest = rest[size:]
        for plane, macs in enumerate(sorted(by_macs, key=min)):
            (self.folder / f"plane{plane}.pcap").write_bytes(by_macs[macs])
        return [f"--tap=plane{plane}.pcap" for plane in range(len(by_macs))]

    def test_the_taps_name_a_plane_that_was_down_for_a_time(self) -> None:
        taps = self.made_taps({"drop": {"plane": 1, "psn": "500..900", "attempt": "1..7"}})
        for arguments in (taps, ["--tap=made.pcap"]):
            printed = self.direct(0, *arguments, time="30ms")
            self.assertEqual([(row["symptom"], row["kind"], row["name"], row["connections"])
                              for row in self.result()["suspects"]], [("dead", "plane", "1", 4)])
            self.assertTrue(printed.startswith("SUSPECT dead plane 1"), printed)
            self.assertEqual(self.result()["paths"]["total"], 16)
            self.assertIn("Suspects in the fabric", (self.folder / "mrcheck-out/report.html").read_text("utf-8"))

    def test_taps_with_even_loss_name_nothing(self) -> None:
        self.direct(0, *self.made_taps({"drop": {"probability": "2%"}}), time="30ms")
        self.assertEqual((self.result()["suspects"], self.result()["paths"]["total"]), ([], 16))

    def test_a_fault_that_fails_or_a_missing_tap_gives_no_pass(self) -> None:
        self.assertIn("'false' failed", self.direct(3, "--fault=false", "--repair=touch repaired"))
        self.assertTrue((self.folder / "repaired").exists())
        self.assertIn("none.pcap", self.direct(3, "--tap=none.pcap"))

    def test_a_signal_keeps_the_pairs_that_were_finished(self) -> None:
        self.direct(3, "--fault", "if [ -e log ]; then kill $PPID; fi", "--repair", "echo up >>log")
        self.assertEqual([cell["verdict"] for cell in self.cells().values()], ["pass", "inconclusive"])
        self.assertTrue(self.result()["interrupted"])
        self.assertEqual((self.folder / "log").read_text(encoding="utf-8").split(), ["up", "up"])

    def test_other_commands_still_need_ports(self) -> None:
        name = self.provider("left", "2001:db8::a")
        self.assertIn("left.yaml:1: 'ports' is missing", self.program(2, "run", "--dut", name))
        self.assertIn("same address", self.program(2, "interop", "--direct", "--dut", name, "--dut", name))


class ThroughASwitch(TwoProviders):
    """This machine's own kernel is the switch."""

    PORTS = ("to-left0", "to-left1", "to-right0", "to-right1")
    # Stands in for ssh. $1 is the command.
    ENTER = 'ip netns exec leaf sh -c "$1"'

    def through(self, status: int, *faults: str, enter: str = ENTER, time: str = "600ms") -> str:
        switch = {"profile": "linux", "ssh": ["sh", "-c", enter, "sh"], "queue": {"rate": "4Mbit/s"}}
        name = self.device("leaf.yaml", {"lab": {"adapter": "shell", "switch": switch}})
        return self.direct(status, "--switch", name, *faults, leaf="ports.json", time=time)

    def ports(self) -> dict[str, Any]:
        return {port["ifname"]: port for port in json.loads((self.folder / "ports.json").read_bytes())}

    def outages(self) -> list[int]:
        changes = [self.ports()[name]["stats64"]["tx"]["carrier_changes"] for name in self.PORTS]
        # The last port is never taken down.
        return [(count - changes[-1]) // 2 for count in changes]

    def assert_all_is_put_back(self) -> None:
        states = {("UP" in port["flags"], port["qdisc"]) for port in self.ports().values()}
        self.assertEqual(states, {(True, "noqueue")})

    def test_traffic_outlasts_one_plane(self) -> None:
        self.through(0, "--down=to-left1")
        self.assertEqual(self.outages(), [0, 2, 0, 0])
        self.assertEqual(self.result()["setup"]["fault"], "to-left1 down")
        self.assertIn("leaf.yaml, profile linux, Linux ", self.result()["setup"]["switch"])
        self.assert_all_is_put_back()
        for test in self.result()["tests"]:
            self.assertGreater(figures(test)["goodput during the fault"], 0)
            self.assertEqual([moment["label"] for moment in test["charts"][0]["moments"]], ["fault", "repair"])

    def test_a_pair_that_finds_no_path_cannot_sit_a_short_fault_out(self) -> None:
        self.through(1, "--down=to-left0", "--down=to-left1", time="60ms")
        self.assertEqual(self.outages(), [2, 2, 0, 0])
        self.assert_all_is_put_back()
        for cell in self.cells().values():
            self.assertEqual(cell["verdict"], "fail")
            self.assertRegex(cell["reason"], "no work completed for 10 s on QP .*, during the fault")

    def test_a_stall_behind_a_throttled_port_gives_no_verdict(self) -> None:
        # The repair fails, which spares the second pair the wait.
        enter = 'case $1 in *"qdisc del"*) exit 1 ;; esac; ' + self.ENTER
        self.through(3, "--down=to-left0", "--down=to-left1", "--throttle=to-right0", enter=enter, time="60ms")
        self.assertRegex(self.cells()["AB"]["reason"], "no work completed .* a throttled port may explain")

    def test_throttled_ports_hold_the_goodput_down(self) -> None:
        self.through(0, *(f"--throttle={port}" for port in self.PORTS))
        self.assert_all_is_put_back()
        self.assertIn("throttled to 4000000 bit/s", self.result()["setup"]["fault"])
        for test in self.result()["tests"]:
            during = figures(test)["goodput during the fault"]
            # The writes that were in flight when the fault began may complete in its 200 ms.
            self.assertLessEqual(during, 2 * 0.004 + 8 * 2 * 32768 * 8 / 0.2e9)
            self.assertLess(during, figures(test)["goodput before the fault"] / 2)

    def test_an_interrupt_puts_the_switch_back(self) -> None:
        enter = self.ENTER + '; status=$?; case $1 in *"qdisc add"*) kill -INT $PPID ;; esac; exit $status'
        self.assertIn("Interrupted", self.through(3, "--down=to-left0", "--throttle=to-left1", enter=enter))
        self.assertEqual(self.outages(), [1, 0, 0, 0])
        self.assert_all_is_put_back()

    def test_a_fault_that_is_half_made_is_undone_and_gives_no_pass(self) -> None:
        enter = 'case $1 in *"qdisc add"*) echo no shaper >&2; exit 1 ;; esac; ' + self.ENTER
        self.assertIn("no shaper", self.through(3, "--down=to-left0", "--throttle=to-left1", enter=enter, time="60ms"))
        self.assertEqual(self.outages(), [2, 0, 0, 0])
        self.assert_all_is_put_back()

    def test_what_cannot_be_undone_is_named_and_ends_the_run(self) -> None:
        enter = 'case $1 in *"qdisc del"*) exit 1 ;; esac; ' + self.ENTER
        printed = self.through(3, "--throttle=to-left1", enter=enter, time="60ms")
        self.assertRegex(printed, "left to repair by hand: .*throttle: `tc qdisc del dev 'to-left1' root`")
        self.assertIn("nothing was sent", self.cells()["BA"]["reason"])

    def test_mistakes_are_refused_before_any_traffic(self) -> None:
        self.assertIn("no port swp9 that is up", self.through(2, "--down=swp9"))
        self.assertIn("--down or --throttle", self.through(2))
        self.assertIn("named twice", self.through(2, "--down=to-left0", "--throttle=to-left0"))
        for lab, complaint in (({"adapter": "shell", "switch": {"profile": "linux", "shh": "x"}}, "unknown key 'shh'"),
                               ({"adapter": "by-hand"}, "adapter: only a switch with")):
            name = self.device("odd.yaml", {"lab": lab})
            self.assertIn("odd.yaml:1: " + complaint, self.direct(2, "--switch", name, "--down=swp1"))

    def test_sonic_is_put_back(self) -> None:
        for port in ("Ethernet0", "Ethernet8"):
            (self.folder / "db" / f"PORT|{port}").mkdir(parents=True)
            (self.folder / "db" / f"PORT|{port}" / "admin_status").write_text("up\n")
        before = {path: path.read_text() for path in self.folder.glob("db/*/*")}
        mock = ["env", f"PATH={HERE.parent / 'switch'}:/usr/bin:/bin", f"SONIC_DB={self.folder}/db", "sh", "-c"]
        name = self.device("sonic.yaml", {"lab": {"adapter": "shell", "switch": {"profile": "sonic", "ssh": mock}}})
        self.direct(0, "--switch", name, "--down=Ethernet0", "--throttle=Ethernet8", time="3ms")
        for line in ("PORT|Ethernet0 admin_status down", "mrcheck_port_Ethernet8 pir 125000",
                     "PORT_QOS_MAP|Ethernet8 scheduler mrcheck_port_Ethernet8"):
            self.assertEqual((self.folder / "db.log").read_text().count(line + "\n"), 2)
        self.assertEqual({path: path.read_text() for path in self.folder.glob("db/*/*")}, before)
