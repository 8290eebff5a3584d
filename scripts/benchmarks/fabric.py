"""The jobs of the fabric's benchmarks. Each function writes its files into a folder and gives a command line.

Nothing here runs or times a command. Run each one with the folder as its working directory, because htsim writes a log
there. Compare CPU times (user and system), and take memory as the largest resident set.
"""

import random
from pathlib import Path

# The permutation: two tiers with full bisection bandwidth, 100G links of 1 us, and one message from each NIC.
T0S = 16
NICS_PER_T0 = 8
T1S = 8
NICS = T0S * NICS_PER_T0
GBPS = 100
LINK_DELAY_NS = 1000
MESSAGE_BYTES = 2 << 20

# The all-reduce: its ranks are spread evenly over the built-in topology planes-8x100-full.
FULL_FABRIC_NICS = 131_072
ALL_REDUCE_BYTES = 8 << 20


def _scenario_command(mrcheck: Path, folder: Path, name: str, topology: str, step: str) -> list[str]:
    scenario = folder.resolve() / f"{name}.yaml"
    scenario.write_text(f"purpose: The benchmark {name}.\ntopology: {topology}\nrequirements: [SEG-08]\n"
                        f"steps:\n  - {step}\n", encoding="utf-8")
    out = scenario.with_suffix("")
    return [str(mrcheck.resolve()), "run", "--tests", str(scenario), "--out", str(out), "--replace"]


def mrcheck_permutation(mrcheck: Path, folder: Path) -> list[str]:
    """Every endpoint is judged, and the evidence is stored. The command exits with 0 only if the scenario passes."""
    topology = (f"{{planes: 1, t0s: {T0S}, nics_per_t0: {NICS_PER_T0}, t1s: {T1S}, rate: {GBPS}G, "
                f"delay: {LINK_DELAY_NS}ns}}")
    step = f"permutation: {{nics: 0..{NICS - 1}, message: {MESSAGE_BYTES}, count: 1}}"
    return _scenario_command(mrcheck, folder, "permutation", topology, step)


def mrcheck_all_reduce(mrcheck: Path, folder: Path, nics: int = 256) -> list[str]:
    """A ring of judged NICs, each with eight planes. The command exits with 0 only if the scenario passes."""
    step = f"all_reduce: {{nics: {{count: {nics}, every: {FULL_FABRIC_NICS // nics}}}, size: {ALL_REDUCE_BYTES}}}"
    return _scenario_command(mrcheck, folder, f"all-reduce-{nics}", "planes-8x100-full", step)


def _receivers() -> list[int]:
    """As in mrcheck's step `permutation`, each NIC sends to one under another T0. The pairs themselves differ."""
    draw = random.Random(1)
    receivers = list(range(NICS))
    draw.shuffle(receivers)
    while local := [nic for nic in range(NICS) if nic // NICS_PER_T0 == receivers[nic] // NICS_PER_T0]:
        other = draw.randrange(NICS)
        receivers[local[0]], receivers[other] = receivers[other], receivers[local[0]]
    return receivers


def htsim_permutation(htsim_uec: Path, folder: Path) -> list[str]:
    """The same job as mrcheck_permutation(), with NSCC. Give the command's output to htsim_has_finished()."""
    matrix = folder.resolve() / "permutation.cm"
    flows = [f"{nic}->{to} id {nic + 1} start 0 size {MESSAGE_BYTES}" for nic, to in enumerate(_receivers())]
    matrix.write_text("\n".join([f"Nodes {NICS}", f"Connections {NICS}", *flows, ""]), encoding="ascii")

    lines = [f"Nodes {NICS}", "Tiers 2", f"Podsize {NICS}", ""]
    for tier, radix in enumerate([[f"Radix_Down {NICS_PER_T0}", f"Radix_Up {T1S}"], [f"Radix_Down {T0S}"]]):
        lines += [f"Tier {tier}", f"Downlink_speed_Gbps {GBPS}", *radix, f"Downlink_Latency_ns {LINK_DELAY_NS}",
                  "Switch_Latency_ns 0", ""]
    topology = folder.resolve() / "permutation.topo"
    topology.write_text("\n".join(lines), encoding="ascii")
    return [str(htsim_uec.resolve()), "-tm", str(matrix), "-topo", str(topology), "-linkspeed", str(1000 * GBPS),
            "-sender_cc_only", "-sender_cc_algo", "nscc"]


def htsim_has_finished(output: str) -> bool:
    """htsim exits with 0 even if its simulated time ends before the flows do."""
    return output.count(" finished at ") == NICS
