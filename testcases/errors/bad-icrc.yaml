purpose: A packet with a bad iCRC is dropped in silence, and a good copy is then accepted.
dut: responder
requirements: [ERR-01]
matrix: {envelope: [ipv4, srv6, ipv6]}
steps:
  - probe: {}
  - write: {corrupt: true}
  - probe: {}
  - check_memory: {}
  - send: {psn: 0, rtx: true}
  - expect: {ack: {psn: 0}, within: 2rtt, requirement: ERR-01}
