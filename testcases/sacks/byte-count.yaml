purpose: rcvd_bytes is the rounded-up total of nominal sizes, across messages of any size.
dut: responder
requirements: [SACK-13, SACK-21, SACK-22]
matrix: {envelope: [ipv4, srv6-srh, ipv6], timestamps: [false, true]}
steps:
  - write: {}
  - write: {}
  - write: {bytes: 1, count: 9}
  - write: {bytes: 7001, imm: true}
  - write: {bytes: 0}
  - probe: {}
