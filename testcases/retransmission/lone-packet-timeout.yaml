purpose: A lone packet that is lost is sent again when its timer expires, marked as a retransmission.
dut: requester
requirements: [TMR-11, TMR-01, TMR-02, LOSS-04, LOSS-06, WIRE-14, DSCP-04]
matrix: {envelope: [ipv4, srv6, ipv6]}
faults:
  - drop: {psn: 0, attempt: [1, 2]}  # a probe may find the first loss before the timer does
steps:
  - post: {write: 700}
  - expect: {data: {psn: 0, attempt: 3}, within: 10T, requirement: TMR-11}
  - expect: {completion: success}
  - post: {write: 2KiB}
  - expect: {completion: success}
