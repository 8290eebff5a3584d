purpose: A responder that takes the EVs of its feedback from its profile leaves out those that are denied.
dut: responder
requirements: [SACK-19]
needs: [controller]
matrix: {envelope: [ipv6, srv6, ipv4]}
setup: {evs: 5, pmtu: 256, max_window: 8KiB}
steps:
  - post: {write: 4KiB}
  - expect: {completion: success}
  - deny: {ev: [0, 4]}
  - post: {write: 256, count: 100}
  - expect: {completion: success, requirement: SACK-19}
