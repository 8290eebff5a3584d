purpose: The requester's own probes are well formed, each with a new id.
dut: requester
requirements: [WIRE-16, PROBE-06, PROBE-09, DSCP-05, WIRE-15]
needs: [probes]
matrix: {envelope: [ipv6, srv6-srh, ipv4], planes: [1, 2]}
setup: {evs: 4, max_window: 16KiB}
faults:
  - rewrite: {kind: sack, ev: 1, set: {seth.m: 2}}
  - drop: {kind: probe, nth: 1..3}
steps:
  - post: {write: 256KiB}
  - expect: {probe: {}, count: 3..}
