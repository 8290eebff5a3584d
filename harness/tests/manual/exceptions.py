"""The commands of the manual that test_commands.py does not run just as they are written."""

import re

from pages import Command

VENDOR_BUILD = "cmake -S . -B vendor -G Ninja"

# Those that another step of CI runs: the file of that step, and the words in it that do so.
RUN_ELSEWHERE = {
    "scripts/demo": (".ci/installed", "\n  scripts/demo\n"),
    "scripts/test": (".ci/run", " scripts/test\n"),
    "scripts/build-guest": ("scripts/test", "\nscripts/build-guest"),
    "scripts/fuzz .*": ("scripts/check-release", "\nscripts/fuzz "),
    "cmake -S . -B b|cmake --build b .*": ("scripts/check-builds", "build_and_run build-plain"),
    "micromamba .*": ("scripts/check-builds", "micromamba create"),
    "cmake --build build": (".ci/installed", "cmake --build build"),
    r"cmake --install build --prefix \S+": (".ci/installed", "cmake --install build --prefix"),
    "sudo apt-get install dpkg-dev file": (".ci/installed", "install_packages dpkg-dev file"),
    r"cpack --config build/CPackConfig.cmake -B \S+": (".ci/installed", "cpack --config build/CPackConfig.cmake -B"),
    r"sudo apt-get install \S+\.deb": (".ci/installed", "apt-get install"),
    re.escape(VENDOR_BUILD) + r" -DMRCHECK_MRC_INCLUDE_DIR=\S+ -DMRCHECK_MRC_LIBRARY=\S+":
        (".ci/installed", VENDOR_BUILD),
    "cmake --build vendor --target mrcheck-agent": (".ci/installed", "cmake --build vendor --target mrcheck-agent"),
    "cmake -S dut-adapters/agent/standalone -B agent":
        (".ci/installed", "cmake -S dut-adapters/agent/standalone -B agent"),
    "cmake --build agent": (".ci/installed", "cmake --build agent"),
    ".* pytest harness/tests/manual .*": (".ci/installed", " harness/tests/manual;"),
    "mrcheck run --certify": (".ci/installed", "mrcheck run --certify"),
    "mrcheck run --dut linux-switch": ("harness/tests/system/switch/linux.py", '"run", "--dut", "linux-switch"'),
    r"MRCHECK_ROUNDS=\d+ build/harness_tests .*": ("harness/tests/unit/soundness_test.cpp", '"MRCHECK_ROUNDS"'),
    "build/fabric_benchmark": ("harness/tests/bench/CMakeLists.txt", "COMMAND fabric_benchmark"),
}

# CI does not run these: they take minutes, and most need the network and another toolchain.
RUN_BY_HAND = {"scripts/rtl-slips", "scripts/rtl-bench",
               "scripts/cross-agent", "scripts/check-builds", "scripts/check-release"}

ONE_TEST = " --select reordering/follow-up-sack"

# Those that would take long: a part of the command, and what takes its place.
SHORTENED = {
    r"run --dut reference:\S*bitmap-shifted$": r"\g<0> --select reordering/asymmetric-bitmap",
    r"run --dut reference-veth$": r"\g<0>" + ONE_TEST,
    r"(run --dut (reference-veth|nic-claims.yaml)) --select 'reordering/\*'": r"\1" + ONE_TEST,
    r"(run --dut nic-claims.yaml) --certify": r"\1" + ONE_TEST,
    r"run --dut my-adapter/device.yaml --budget \S+": r"\g<0> --select reordering/hole-then-fill",
    r"run .*--(shard|waivers) \S+": r"\g<0> --select 'reordering/*'",
    r"--select 'fabric/\*'": "--select fabric/latency",
    r"(run --dut reference-inline:fixed-timers) --select \S+": r"\1 --select retransmission/fast-repair",
    r"selftest$": r"\g<0> --select ack-passes-hole",
    r"selftest --mutants 1000 --seed 7$": r"selftest --mutants 5 --quick --goal 0",
    r"list costs$": r"\g<0> --select 'sacks/*'",
    r"(interop --direct --dut \S+ --dut \S+)( --time \S+ --qps \S+ --message \S+)?":
        r"\1 --time 300ms --qps 4 --message 32KiB",
    r"--time \d+[sh]": "--time 1s",
    r"--count 10000": "--count 100",
    r"report --plan --pdf": r"\g<0> --select 'sacks/*'",
    # So few packets miss targets, and it then exits 1. Its last row shows that it got to the end. tcpdump refuses the
    # root of a user namespace.
    r"^scripts/bench.*": 'grep "100 connections" <(unshare --map-user=1000 --map-group=1000 '
                         'scripts/bench --program "$PROGRAM" --packets 4000 --rounds 1 --only reading sending memory)',
}


def is_run_elsewhere(command: Command) -> bool:
    return any(re.fullmatch(pattern, command.words) for pattern in (*RUN_ELSEWHERE, *RUN_BY_HAND))


def shortened(command: Command) -> str:
    words = command.words
    for part, replacement in SHORTENED.items():
        words = re.sub(part, replacement, words)
    return words
