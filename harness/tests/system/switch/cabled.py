"""The shell and by-hand adapters on real interfaces, which are veth pairs in network namespaces of our own."""

import os
import subprocess
import unittest
from pathlib import Path

from program import ProgramTest, broken, verdicts

HERE = Path(__file__).resolve().parent
PROFILES = Path("dut-adapters/switch/shell/profiles").resolve()
AWKWARD = "Eth'; touch owned; $(touch owned) `touch owned` \"x"

# Runs its arguments on the tester's side. `./far COMMAND` stands in for ssh to the other side.
LAB = """#!/bin/sh -e
mount -t tmpfs lab /run
ip netns add far
for i in 0 1 2; do
  ip link add t$i mtu 9000 type veth peer name s$i address 02:00:00:00:03:0$i netns far
  ip link set t$i addrgenmode none up
  ip -n far link set s$i addrgenmode none up
done
state() {
  ./far 'ip -o address; ip -6 route; ip route; ip neigh show nud permanent; ip link | grep -o "mtu [0-9]*"
         sysctl net.ipv4.ip_forward net.ipv6.conf.all.forwarding net.ipv6.icmp.ratelimit'
}
state > before
status=0
"$@" || status=$?
state > after
exit $status
"""


def can_make_namespaces() -> bool:
    return subprocess.run(["unshare", "-Urnm", "ip", "link", "add", "type", "veth"], check=False).returncode == 0


@unittest.skipUnless(can_make_namespaces(), "this user cannot make network namespaces")
class Lab(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("far", '#!/bin/sh\nexec ip netns exec far sh -c "$1"\n')
        self.prefix = ["env", f"PATH={HERE}:{os.environ['PATH']}:/usr/sbin:/sbin", f"SONIC_DB={self.folder}/db",
                       "unshare", "-Urnm", self.write("lab", LAB)]

    def device(self, adapter: str, settings: str, claims: str = "", cables: str = "t0, t1, t2",
               last: str = "s2") -> str:
        names = ["s0", "s1", "'" + last.replace("'", "''") + "'"]
        ports = ", ".join(f"{{name: {name}, mac: '02:00:00:00:03:0{i}'}}" for i, name in enumerate(names))
        return self.write(adapter + ".yaml", f"{claims}\nlab:\n  adapter: {adapter}\n  ports: [{cables}]\n"
                                             f"  switch: {{ports: [{ports}], {settings}}}\n")


class Router(Lab):
    """This machine's own kernel is the switch. It may have no SRv6 and no queueing, so the tests ask for neither."""

    CLAIMS = "claims: {capabilities: [ipv4_routing]}"
    SETTINGS = "queue: none, error_time: 50ms, link_time: 10s"

    def setUp(self) -> None:
        super().setUp()
        text = (PROFILES / "linux.yaml").read_text(encoding="utf-8")
        for start, end in [("    # Addresses, protocol", "    - save: get ipv6/icmp"),
                           ("    # The ports share", "\n  address:")]:
            text = text[:text.index(start)] + text[text.index(end):]
        self.write("router.yaml", text)
        self.shell = self.device("shell", f"profile: router.yaml, ssh: [sh, ./far], {self.SETTINGS}", self.CLAIMS)

    def test_it_is_configured_tested_and_put_back(self) -> None:
        result = self.result("run", "--dut", self.shell)
        passed = {row["id"] for row in result["tests"] if row["verdict"] == "pass"}
        self.assertLessEqual({"switch/route-plain", "switch/link-down", "switch/icmp-too-big"}, passed)
        self.assertEqual(broken(result), {})
        self.assertIn("driver veth", result["setup"]["tester's card t0"])
        self.assertEqual((self.folder / "before").read_text(), (self.folder / "after").read_text())

    @unittest.skipUnless(os.geteuid() == 0, "XDP needs root")
    def test_af_xdp_ports_get_both_its_forwarded_frames_and_its_own(self) -> None:
        self.prefix[self.prefix.index("-Urnm")] = "-nm"
        device = self.write("af-xdp.yaml", Path(self.shell).read_text(encoding="utf-8") + "  port_kind: af-xdp\n")
        tests = ("switch/route-plain", "switch/icmp-too-big")
        result = self.result("run", "--dut", device, "--select", tests[0], "--select", tests[1])
        self.assertEqual({row["id"] for row in result["tests"] if row["verdict"] == "pass"}, set(tests))
        self.assertEqual(result["setup"]["port kind"], "af-xdp")

    def test_by_hand_it_runs_what_needs_no_command(self) -> None:
        self.write("configure", self.mrcheck("switch-config", "--dut", self.shell, "--commands"))
        by_hand = self.device("by-hand", self.SETTINGS, self.CLAIMS)
        wanted = self.mrcheck("switch-config", "--dut", by_hand)
        self.assertIn("2001:db8:a1::/48        via 2001:db8:f:1::2 on s1", wanted)
        self.prefix += ["sh", "-c", './far "sh configure" && "$0" "$@"']
        result = self.result("run", "--dut", by_hand, "--select", "switch/route-plain", "--select", "switch/link-down")
        self.assertEqual(verdicts([row for row in result["tests"] if "plain" in row["id"]]), {"pass"})
        self.assertEqual(verdicts([row for row in result["tests"] if "link" in row["id"]]), {"not_tested"})

    def test_no_command_and_nothing_that_it_printed_gets_into_the_result(self) -> None:
        text = (self.folder / "router.yaml").read_text(encoding="utf-8")
        self.write("router.yaml", text.replace("do: ip link set dev {interface} down",
                                               "do: echo hunter$((1 + 1)) >&2; false hunter3"))
        device = self.device("shell", f"profile: router.yaml, ssh: [env, PASS=hunter4, sh, ./far], {self.SETTINGS}",
                             self.CLAIMS)
        self.write("far", '#!/bin/sh\necho hunter5\nexec ip netns exec far sh -c "$1"\n')
        printed = self.mrcheck("run", "--dut", device, "--select", "switch/link-down", "--out", "out", status=3)
        self.assertRegex(printed, "hunter3.*hunter2")
        self.assertRegex(self.read_result()["tests"][0]["reason"], "link_down .*exited with status 1")
        stored = [path for path in (self.folder / "out").rglob("*") if path.is_file()]
        self.assertEqual([path.name for path in stored if b"hunter" in path.read_bytes()], [])

    def test_a_refused_setting_costs_only_its_own_tests(self) -> None:
        text = (self.folder / "router.yaml").read_text(encoding="utf-8")
        self.write("router.yaml", text.replace("do: ip -{family} route add blackhole {prefix}", "do: exit 1"))
        result = self.result("run", "--dut", self.shell, "--select", "switch/route-[dp]*", status=None)
        self.assertEqual([row["verdict"] for row in result["tests"]], ["not_tested", "not_applicable", "pass", "pass"])
        self.assertIn("it refused a setting: discard_route", self.mrcheck("doctor", "--dut", self.shell, status=1))

    def test_swapped_cables_are_not_the_fault_of_the_switch(self) -> None:
        swapped = self.device("shell", f"profile: router.yaml, ssh: [sh, ./far], {self.SETTINGS}", self.CLAIMS,
                              "t0, t2, t1")
        self.assertIn("came out at the tester's port 2, not 1", self.mrcheck("run", "--dut", swapped, status=2))


class Sonic(Lab):
    """Nothing forwards, so each run ends at the check of the cables, having configured the mock."""

    def setUp(self) -> None:
        super().setUp()
        entries = {f"PORT|{name}/{field}": value for name in ("s0", "s1", AWKWARD)
                   for field, value in (("mtu", "9100"), ("admin_status", "down"))}
        entries |= {"QUEUE|s1|0/scheduler": "it's ours", "SCHEDULER|it's ours/type": "DWRR",
                    "SWITCH_TRIMMING|GLOBAL/size": "300",
                    "SWITCH_TRIMMING|GLOBAL/dscp_value": "48", "SWITCH_TRIMMING|GLOBAL/tc_value": "1",
                    "SWITCH_TRIMMING|GLOBAL/queue_index": "3", "INTERFACE|s0/NULL": "NULL"}
        for name, value in entries.items():
            (self.folder / "db" / name).parent.mkdir(parents=True, exist_ok=True)
            self.write("db/" + name, value + "\n")
        self.before = self.database()

    def database(self) -> dict[str, str]:
        return {str(path): path.read_text() for path in (self.folder / "db").glob("*/*")}

    def run_with(self, profile: str, more: str = "", claims: str = "") -> str:
        device = self.device("shell", f"profile: {profile}, ssh: [sh, ./far], link_time: 1ms, {more}", claims,
                             last=AWKWARD)
        return self.mrcheck("run", "--dut", device, status=2)

    def test_every_command_fits_the_schema_and_is_undone(self) -> None:
        output = self.run_with("sonic")
        self.assertIn("did not come out", output)
        self.assertNotIn("to undo by hand", output)
        self.assertNotIn("refused a setting", output)
        written = (self.folder / "db.log").read_text()
        for line in ["|5f00:0:100::/48 action uN", f"|5f00:0:e002::/48 interface {AWKWARD}",
                     "SWITCH_TRIMMING|GLOBAL size 256", "SWITCH_TRIMMING|GLOBAL queue_index 6",
                     f"TC_TO_DSCP_MAP|mrcheck_{AWKWARD} 5 46",
                     "|5f00:0:d001::/48 decap_dscp_mode uniform", "TC_TO_DSCP_MAP|mrcheck_s1 5 44",
                     "mrcheck_s1 pir 125000",
                     "2001:db8:ec::/48 nexthop 2001:db8:f:1::2,2001:db8:f:2::2",
                     "mrcheck_s1_1 packet_discard_action trim"]:
            self.assertIn(line + "\n", written)
        self.assertEqual(self.database(), self.before)
        self.assertFalse((self.folder / "owned").exists())

    def test_an_asic_with_one_trim_size_takes_only_that(self) -> None:
        self.prefix.insert(1, "SONIC_ASIC=th5")
        self.write("quick.yaml", (PROFILES / "sonic.yaml").read_text(encoding="utf-8").replace("30s", "1ms"))
        claims = "claims: {capabilities: [trimming]}"
        self.assertRegex(self.run_with("quick.yaml", "queue: none", claims), "trimming: .* did not take effect")
        self.assertNotIn("refused a setting", self.run_with("quick.yaml", "trim_size: 206, trim_queue: 4", claims))
        for line in ["GLOBAL queue_index 4", "TC_TO_QUEUE_MAP|mrcheck 5 4", "QUEUE|s1|4 scheduler mrcheck_strict"]:
            self.assertIn(line + "\n", (self.folder / "db.log").read_text())
        self.assertEqual(self.database(), self.before)

    def test_a_mistake_in_a_profile_is_placed(self) -> None:
        for command, error in [('echo "{prefix}"', "within quotes"), ("echo '{prefix}'", "within quotes"),
                               ("echo {prefx}", "did you mean 'prefix'"), ("echo {saved}", "there is no {saved}")]:
            self.write("own.yaml", f"name: own\ncapabilities: []\noperations:\n  route:\n    do: {command}\n"
                                   "    check: x\n    undo: x\n")
            output = self.run_with("own.yaml")
            self.assertIn("own.yaml:5: ", output)
            self.assertIn(error, output)


if __name__ == "__main__":
    unittest.main()
