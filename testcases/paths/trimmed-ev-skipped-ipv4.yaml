purpose: Over IPv4 too, an EV whose packets keep being trimmed loses share.
dut: requester
requirements: [EV-05]
setup:
  {envelope: ipv4, evs: 4, pmtu: 256, max_window: 16KiB, retry_exponential: 25, quick_adapt: false, open_window: true}
steps:
  - post: {write: 1MiB, count: 2}
  - measure: {share: usual, of: {ev: 2}, for: 24rtt}
  - faults: [trim: {ev: 2, attempt: 1}]
  - wait: 2rtt
  - measure: {share: trimmed, of: {ev: 2, attempt: 1}, for: 24rtt}
  - compare: {value: trimmed, at_most: 0.8 usual, requirement: EV-05}
