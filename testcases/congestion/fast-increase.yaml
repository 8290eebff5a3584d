purpose: With no queueing delay, the window may grow faster than by a constant amount in each round trip.
dut: requester
requirements: [CC-09]
setup: {max_window: 128KiB, quick_adapt: false}
faults:
  - mark: {}
  - delay: {by: 2rtt}
steps:
  - post: {write: 1MiB, count: 8}
  - wait: 40rtt
  - heal: {}
  # A delay below the target brings the proportional increase first, as any jitter could. With a target of milliseconds,
  # that alone fills the window and hides the fast increase. The dry run then sees this too, and leaves the test out.
  - faults: [delay: {by: 0.4rtt}]
  - wait: 4rtt
  - heal: {}
  - wait: 7rtt
  - measure: {window: early}
  - wait: 12rtt
  - measure: {window: late}
  - compare: {value: late, at_least: 3 early, requirement: CC-09}  # a constant increase would not reach this
