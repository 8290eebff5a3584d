"""The SystemVerilog package and the example under Verilator. scripts/rtl-slips tries all the slips."""

import re
import shlex
from pathlib import Path

import pytest

from rtl_lab import EXAMPLE, PROGRAM, TESTS, check_loopback, check_trouble_costs_one_case, device_file, mrcheck, run

DEVICE = EXAMPLE / "verilator.yaml"
LOOPBACK = [str(PROGRAM.with_name("mrcheck-verilator")), "--top-module", "loopback_testbench", "-MAKEFLAGS",
            "OPT_FAST=-O0", str(TESTS / "loopback.sv"), str(TESTS / "loopback_testbench.sv")]
# The build's folder depends on the working folder, so this gives all tests one build.
IN_ONE_FOLDER = ["env", "-C", str(TESTS), *LOOPBACK]


def test_the_example_fails_nothing_of_the_whole_suite(tmp_path: Path) -> None:
    done = run(DEVICE, tmp_path / "out")
    assert done.status == 0 and done.cases("fail", "warn", "inconclusive") == [], done.output
    for folder, least in {"reordering/": 17, "sacks/": 12, "trimming/": 17, "probes/": 6}.items():
        assert len([case for case in done.cases("pass") if case["id"].startswith(folder)]) >= least
    assert not done.result["complete"] and "create_cc_profile" not in str(done.result["tests"])


def test_a_slip_is_caught_and_its_frame_is_in_the_waveform(tmp_path: Path) -> None:
    slip = "+define+SLIP_STALE_ENTROPY -MAKEFLAGS OPT_FAST=-O0"
    done = run(DEVICE, tmp_path / "out", select=("sacks/entropy-echo",), MRCHECK_VERILATOR_FLAGS=slip)
    finding = done.result["findings"][0]
    assert done.status == 1 and finding["requirement"] == "SACK-15"
    assert f"frame {finding['frame']} at {finding['time_ns']} ns: " in done.output

    again = shlex.split(done.cases("fail")[0]["again"])
    rerun = mrcheck(*again[1:-1], tmp_path / "again", "--waves", MRCHECK_VERILATOR_FLAGS=slip)
    waves = (tmp_path / "again" / finding["capture"]).with_suffix(".vcd")
    assert rerun.returncode == 1 and f"at {finding['time_ns']} ns: " in rerun.stdout and str(waves) in rerun.stdout
    assert mrcheck("verify", tmp_path / "again").returncode == 0

    text = waves.read_text()
    name = re.findall(r"\$var \w+ +1 (\S+) tx_tvalid ", text)[0]
    frame_ends_ns, now_ps = [], 0
    for line in text.splitlines():
        now_ps = int(line[1:]) if line.startswith("#") else now_ps
        if line == f"0{name}":
            frame_ends_ns.append(now_ps / 1000)
    assert any(0 <= finding["time_ns"] - end <= 1000 for end in frame_ends_ns)


def test_frames_cross_buses_of_any_width_and_idle_time_is_skipped() -> None:
    check_loopback(IN_ONE_FOLDER)


@pytest.mark.parametrize("trouble, message", [
    ("1", "$finish"), ("2", "$fatal, $error or $stop at loopback.sv:"), ("3", "changed a beat"), ("5", "signal 9")])
def test_trouble_costs_one_case(trouble: str, message: str, tmp_path: Path) -> None:
    check_trouble_costs_one_case(IN_ONE_FOLDER, trouble, message, tmp_path)


def test_a_failure_does_not_hide_that_the_simulation_ended(tmp_path: Path) -> None:
    """The wire sends the first write back, which breaks rules. The second has a VLAN's EtherType."""
    test = tmp_path / "a.yaml"
    test.write_text("{purpose: x, dut: responder, requirements: [WIRE-02], steps: [write: {}, wait: 4rtt, "
                    "faults: [rewrite: {kind: data, set: {eth.type: 0x8100}}], write: {}]}")
    done = run(device_file(tmp_path / "device.json", IN_ONE_FOLDER, trouble="2"), tmp_path / "out", f"--tests={test}")
    assert "$fatal" in done.cases("fail")[0]["incidents"][0] and re.search(r"incident: .*\$fatal", done.output)


def test_a_build_that_fails_names_the_error(tmp_path: Path) -> None:
    done = run(DEVICE, tmp_path / "out", MRCHECK_VERILATOR_FLAGS="missing.sv", MRCHECK_RTL_BUILD=str(tmp_path))
    assert done.status == 2 and "missing.sv" in done.output and "the build failed" in done.output
