"""libmrcheck with a model in C, the binary framing, and partial devices."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from rtl_lab import FRAMINGS, PROGRAM, TESTS, Peer, device_file, mrcheck, peer_of, run

MODEL = [str(PROGRAM.with_name("rtl_c_model"))]
STEP = 0x9e3779b97f4a7c15
each_framing = pytest.mark.parametrize("framing", FRAMINGS)


def words_from(first: int, length: int) -> bytes:
    return b"".join(((first + i * STEP) % 2**64).to_bytes(8, "big") for i in range(length // 8 + 1))[:length]


def register(peer: Peer, length: int, **place: str) -> int:
    # SplitMix64 publishes its first word for a state of STEP.
    region = peer.ask("register_memory_at" if place else "register_memory", b"", length=length,
                      fill_seed=hex(STEP - 1), remote_write=True, **place)["result"]
    assert region["length"] == length and region["guard"] == 4096
    return int(region["address"], 16)


def test_pkg_config_is_all_that_a_c_program_needs(tmp_path: Path) -> None:
    subprocess.run(f"cc -std=c99 -pedantic -Werror '{TESTS}/c_model.c' $(pkg-config --cflags --libs libmrcheck)",
                   shell=True, check=True, cwd=tmp_path, env=os.environ | {"PKG_CONFIG_PATH": str(PROGRAM.parent)})
    with peer_of([str(tmp_path / "a.out")]) as peer:
        assert peer.ask("limits")["result"] == {"capabilities": ["ipv6", "ipv4", "trim_nack"], "planes": 1,
                                                "max_mpr": 2, "max_write_imm": 3}


@each_framing
def test_a_frame_comes_back_at_the_wake_up_time(framing: str) -> None:
    frame = bytes(range(256))
    with peer_of(MODEL, framing) as peer:
        assert peer.greeting.get("framing", "text") == framing
        register(peer, 1000)
        peer.now = 40
        peer.ask("deliver", frame, plane=0)
        peer.run_until_idle()
        assert peer.frames == [(140, 0, frame)]


@each_framing
@pytest.mark.parametrize("place", [{}, {"address": "0x3"}, {"address": hex(2**64 - 9002)}])
def test_memory_holds_the_pattern_and_shows_a_write_to_the_guard(framing: str, place: dict[str, str]) -> None:
    written = b"abc" + words_from(5, 5000)
    with peer_of(MODEL, framing, trouble="guard") as peer:
        address = register(peer, 9001, **place)
        pattern = words_from(0xe220a8397b1dcdaf, 9001)
        assert peer.bytes_of(peer.ask("read_memory", address=hex(address + 1), length=9000)["result"]) == pattern[1:]
        assert peer.ask("compare_memory", address=hex(address))["result"] == []
        peer.ask("deliver", written, plane=0)

        seen = bytearray(b"\xa5" * 4096 + pattern + b"\xa5" * 4096)
        expected = seen[:4094] + written + seen[4094 + len(written):]
        for one in peer.ask("compare_memory", address=hex(address))["result"]:
            start, data = (int(one["address"], 16) - address + 4096) % 2**64, peer.bytes_of(one["bytes"])
            if len(data) < one["length"]:
                data = data[:-8] + words_from(int.from_bytes(data[-8:], "big"), one["length"] - len(data) + 8)
            seen[start:start + len(data)] = data
        assert seen == expected


def test_calls_get_their_arguments_and_answers() -> None:
    with peer_of(MODEL) as peer:
        network = {"address": "192.0.2.9", "planes": [{}, {"mac": "02:00:00:00:0a:00"}]}
        assert peer.ask("configure", network=network)["result"] == 0x020000000a00 + 4 + 9
        assert peer.ask("connect_qp")["error"] == {"kind": "refused", "errno": "EINVAL", "message": "no"}
        assert peer.ask("post_write")["error"]["kind"] == "unsupported"


def test_a_full_completion_queue_overflows() -> None:
    with peer_of(MODEL) as peer:
        peer.ask("create_qp", completion_slots=2)
        events = [peer.ask("post_receive", work_id=hex(2**64 - i))["events"] for i in (1, 2, 3)]
        assert events == [[], [], [{"kind": "cq_overflow", "qpn": 7}]]
        assert [int(one["work_id"], 16) for one in peer.ask("poll_completions")["result"]] == [2**64 - 1, 2**64 - 2]


@pytest.mark.parametrize("trouble, message", [("argument", "no.such"), ("far", "far from every region"),
                                              ("finish", "ended early")])
def test_trouble_is_reported(trouble: str, message: str) -> None:
    with peer_of(MODEL, trouble=trouble) as peer:
        register(peer, 100)
        error = peer.ask("deliver", b"0123456789", plane=0)["error"]
        assert error["kind"] == "broken" and message in error["message"]


@pytest.mark.parametrize("members, message", [
    ({"attached": 2, "frames": [{"plane": 0, "bytes": [1, 2]}]}, "bytes[1]: expected a whole number from 0 to 1"),
    ({"frames": [{"plane": 0, "bytes": [1]}]}, "expected an offset and a length"),
    ({"attached": 2**40}, "attached: expected a whole number"),
    ({"attached": 3}, "exited")])
def test_mrcheck_refuses_bad_binary_framing(members: dict[str, object], message: str, tmp_path: Path) -> None:
    greeting = json.dumps({"id": 1, "result": {"version": 1, "simulated": True, "framing": "binary"}})
    script = f"input(); print({greeting!r}, flush=True); input(); print({json.dumps({'id': 2} | members)!r} + '\\na')"
    done = run(device_file(tmp_path / "device.json", [sys.executable, "-c", script]), tmp_path / "out",
               f"--tests={TESTS.parents[2]}/testcases/sacks/ecn-mark.yaml")
    assert done.status == 3 and message in done.output, done.output


@pytest.mark.parametrize("line, message", [
    ("[3,0]", "id: expected 2"), ("[2,-1]", "a list of whole numbers"), ("[2,0,]", "a list of whole numbers"),
    ("[2]", "expected a count"), ("[2,2,5]", "expected a count"), ("[2,0,0]", "two numbers for each frame"),
    (f"[2,1,{2**64 - 1}]", "more than 53 bits"), (f"[2,0,0,1,0,{2**64 - 1}]", "more than 4194304 bytes"),
    ("[2, 0, 32, 1]", "there is no plane 32"), ("[2,0,0,0]", "a frame has 0 bytes"), ("[2,0,0,3]", "exited")])
def test_mrcheck_refuses_a_bad_short_reply(line: str, message: str, tmp_path: Path) -> None:
    greeting = json.dumps({"id": 1, "result": {"version": 1, "simulated": True, "framing": "compact"}})
    script = f"read -r _; echo '{greeting}'; read -r _; echo '{line}'; echo a"
    done = run(device_file(tmp_path / "device.json", ["sh", "-c", script]), tmp_path / "out",
               f"--tests={TESTS.parents[2]}/testcases/sacks/ecn-mark.yaml")
    assert done.status == 3 and message in done.output, done.output


def test_a_crash_in_the_preflight_does_not_cost_the_run(tmp_path: Path) -> None:
    greeting = json.dumps({"id": 1, "result": {"version": 1, "simulated": True}})
    script = f"[ -e crashed ] && exec '{PROGRAM}' serve; touch crashed; read -r _; echo '{greeting}'; read -r _; exit 7"
    done = run(device_file(tmp_path / "device.json", ["sh", "-c", script]), tmp_path / "out",
               f"--tests={TESTS.parents[2]}/testcases/probes/ids.yaml")
    assert (tmp_path / "crashed").exists() and done.status == 0, done.output


def test_completions_wait_for_a_poll_and_no_short_reply_hides_them() -> None:
    with peer_of(MODEL) as peer:
        assert peer.ask("create_qp", completion_slots=2)["completions"] == []
        assert "completions" not in peer.ask("post_receive", work_id=5)
        assert "completions" not in peer.ask("wake")
        assert [one["work_id"] for one in peer.ask("wake", polling=True)["completions"]] == ["0x5"]
        assert peer.ask("wake")["completions"] == []


def test_no_test_is_lost_to_a_device_with_one_ip_version() -> None:
    suite = TESTS.parents[2] / "testcases"
    for path in suite.rglob("*.yaml"):
        text = path.read_text()
        named = set(yaml.safe_load(text).get("matrix", {}).get("envelope", [])) if "envelope: [" in text else set()
        if path.with_stem(path.stem + "-ipv4").exists():
            named.add("ipv4")
        assert len(named & {"ipv4", "ipv6"}) != 1, path


def partial_device(folder: Path, lacks: str) -> Path:
    (folder / "device.yaml").write_text(f"claims: {{lacks: [{lacks}]}}\nlab: {{adapter: reference}}")
    return folder / "device.yaml"


@pytest.mark.parametrize("part, test", [
    ("requester", "sacks/idle-requester-asks"), ("responder", "sacks/ecn-mark"),
    ("write_imm", "immediates/duplicate-completes-once"), ("probe_replies", "sacks/ecn-mark"),
    ("trimmed_packets", "trimming/short-packet"), ("error_handling", "errors/read-only-region"),
    ("vlan", "wire/responder-envelope"), ("several_qps", "reordering/two-qps"),
    ("long_transfers", "window/rcvd-bytes-wrap-responder")])
def test_a_partial_device_is_spared_what_it_lacks_and_says_so(part: str, test: str, tmp_path: Path) -> None:
    other = "sacks/idle-requester-asks" if part == "responder" else "reordering/burst-at-line-rate"
    done = run(partial_device(tmp_path, part), tmp_path / "out",
               *(f"--tests={TESTS.parents[2]}/testcases/{name}.yaml" for name in (test, other)))
    assert {Path(case["id"]).name for case in done.cases("pass")} == {Path(other).name}
    assert {(Path(case["id"]).name, case["reason"], case["frames"]) for case in done.cases("not_tested")} == {
        (Path(test).name, f"the device is partial: it lacks {part}", 0)}
    assert done.result["device"]["lacks"] == [part]
    assert "not a whole device" in done.output and "Partial device" in (done.folder / "report.html").read_text()


def test_a_run_in_which_no_test_ran_says_why(tmp_path: Path) -> None:
    done = run(partial_device(tmp_path, "requester"), tmp_path / "out",
               f"--tests={TESTS.parents[2]}/testcases/sacks/idle-requester-asks.yaml")
    assert done.status == 3 and "no test ran" in done.output
    assert re.search("left out: +[0-9]+ test cases?: the device is partial: it lacks requester", done.output)


def test_a_partial_device_is_never_certified(tmp_path: Path) -> None:
    done = run(partial_device(tmp_path, "requester, probe_replies, write_imm, long_transfers"), tmp_path / "out",
               "--certify")
    assert done.status == 3 and done.cases("fail", "inconclusive") == [] and not done.result["complete"]
    assert done.result["reason"].startswith("the device is partial: it lacks requester")
    assert "tester's word says that the device is partial" not in mrcheck("verify", done.folder).stdout


@pytest.mark.parametrize("lacks, message", [("requester, responder", "both roles"), ("writeimm", "write_imm")])
def test_a_wrong_list_of_what_is_lacking_is_refused(lacks: str, message: str, tmp_path: Path) -> None:
    done = run(partial_device(tmp_path, lacks), tmp_path / "out")
    assert done.status == 2 and "device.yaml:1" in done.output and message in done.output


def test_waves_need_a_simulator(tmp_path: Path) -> None:
    done = run(Path("reference"), tmp_path / "out", "--waves")
    assert done.status == 2 and "lock-step" in done.output
