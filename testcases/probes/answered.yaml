purpose: A probe is answered with the real state, on an idle QP and on one with holes, and changes nothing.
dut: responder
requirements: [PROBE-01, PROBE-04, PROBE-05, PROBE-07, WIRE-02, WIRE-18]
matrix: {envelope: [ipv4, srv6, ipv6]}
steps:
  - probe: {}
  - write: {packets: 6, hold: [1, 3]}
  - repeat: {times: 3, steps: [probe: {}]}
  - release: [1, 3]
  - expect: {ack: {psn: 5}}
