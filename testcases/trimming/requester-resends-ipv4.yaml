purpose: Over IPv4 too, a packet that a switch trims is sent again without waiting for the timer.
dut: requester
requirements: [TRIM-08, NACK-03]
matrix: {last_hop: [false, true]}
setup: {envelope: ipv4, timeout_doublings: [3]}  # so that the timer cannot stand in for the NACK
faults:
  - trim: {psn: 5, attempt: 1, last_hop: $last_hop}
steps:
  - post: {write: 6KiB}
  - expect: {data: {psn: 5, attempt: 2}, within: 7T, requirement: TRIM-08}
  - expect: {completion: success}
