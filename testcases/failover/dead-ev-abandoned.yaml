purpose: An EV that loses everything is given up, and the transfer goes on over the others.
dut: requester
requirements: [EV-08]
matrix: {envelope: [ipv6, srv6, ipv4]}
setup: {evs: 4, pmtu: 256, max_window: 8KiB}
faults:
  - black_hole: {ev: 2}
steps:
  - repeat:  # lone packets, for a device that finds a dead path only by a timeout
      times: 32
      steps: [post: {write: 64}, expect: {completion: success, within: 400T}]
  - post: {write: 16KiB, count: 8}
  - expect: {completion: success, within: 400T}
  - post: {write: 64KiB}
  - expect: {data: {ev: 2}, count: ..8, within: 20T, requirement: EV-08}
  - expect: {completion: success, within: 400T}
