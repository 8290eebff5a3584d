purpose: An EV probe is answered with its id, to QP 2, with no connection at all.
dut: responder
requirements: [EP-01, EP-02, EP-10, EP-11, WIRE-04, WIRE-17]
needs: [endpoint_ops]
matrix: {envelope: [ipv4, srv6, ipv6]}
setup: {qps: 0}
steps:
  - ev_probe: {id: 0x1234}
  - expect: {endpoint_response: {}, within: 4T, requirement: EP-10}
