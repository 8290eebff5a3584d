purpose: A QP sprays over EVs that the device has generated.
dut: requester
requirements: [EV-01, EV-02]
matrix: {envelope: [ipv6, srv6, srv6-srh, ipv4]}
setup: {ev_mode: generated, pmtu: 256, max_window: 64KiB}
steps:
  - post: {write: 400KiB}  # 24 packets for each EV, even if the device makes 64
  - expect: {completion: success}
