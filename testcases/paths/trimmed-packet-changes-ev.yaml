purpose: A trimmed packet is sent again on another EV.
dut: requester
requirements: [NACK-08]
matrix: {envelope: [ipv6, srv6, ipv4]}
setup: {evs: 4, pmtu: 256, max_window: 16KiB, quick_adapt: false}
faults:
  - trim: {ev: 3, attempt: 1}
steps:
  - repeat: {times: 48, steps: [post: {write: 4KiB}, expect: {completion: success}, wait: 4rtt]}
