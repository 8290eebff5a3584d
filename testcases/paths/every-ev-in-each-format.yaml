purpose: Every EV gets its turn, in whichever headers it travels.
dut: requester
requirements: [EV-01, EV-20]
matrix: {envelope: [ipv4, srv6, srv6-srh, ipv6]}
setup: {evs: 5, pmtu: 256, max_window: 16KiB, open_window: true, first_psn: 0xffff00}
steps:
  - post: {write: 170KiB}
  - expect: {completion: success}
