#include "dut-adapters/exec/lock_step_dut.h"

#include <fmt/format.h>

#include <array>

#include "dut-adapters/exec/remote_adapter.h"
#include "traffic/ports/callback_port.h"

namespace mrcheck::exec {
namespace {

constexpr std::size_t kMaxFrame = 16384;
constexpr std::size_t kMaxWaitingWakes = 1'000'000;
constexpr std::size_t kMaxWakesAtOnce = 10'000;

// As a base class, it keeps the process until RemoteAdapter has ended the case.
struct Lease {
  std::shared_ptr<AdapterProcess> leased;
};

// What replies have brought ahead of a poll.
template <class Item>
class Inbox {
 public:
  void fill(const std::optional<std::vector<Item>>& items) {
    is_current_ = items.has_value();
    if (items) items_.insert(items_.end(), items->begin(), items->end());
  }
  bool is_current() const { return is_current_; }
  void keep_current(bool current) { is_current_ = current; }
  std::vector<Item> take() { return std::exchange(items_, {}); }

 private:
  std::vector<Item> items_;
  bool is_current_ = false;
};

// A simulator's device for one case. Frames and time travel with the requests, so it runs on a virtual clock.
class LockStepDevice final : Lease, public RemoteAdapter {
 public:
  LockStepDevice(const std::shared_ptr<AdapterProcess>& process, Clock& clock)
      : Lease{process}, RemoteAdapter(*process), clock_(clock), start_(clock.now().time_since_epoch()) {}

  void begin(std::uint64_t seed) {
    process().begin(seed, [this](Activity activity) { absorb(std::move(activity)); });
    send_on_later();
  }

  std::vector<Port*> ports() { return pointers_to(links_); }
  std::function<void()>* while_waiting() { return &while_waiting_; }

  std::vector<Completion> poll_completions() override {
    is_polling_ = true;
    return poll(completions_, events_, [this] { return RemoteAdapter::poll_completions(); });
  }

  std::vector<AsyncEvent> poll_events() override {
    return poll(events_, completions_, [this] { return RemoteAdapter::poll_events(); });
  }

 private:
  // The case's own time, which starts at zero.
  Time now() const { return clock_.now() - start_; }
  std::uint64_t now_ns() const { return now().time_since_epoch().count(); }

  template <class Item, class Other, class Ask>
  std::vector<Item> poll(Inbox<Item>& inbox, Inbox<Other>& other, Ask ask) {
    if (!inbox.is_current()) {
      const bool was_current = other.is_current();
      inbox.fill(ask());
      other.keep_current(was_current);
    }
    return inbox.take();
  }

  void exchange(const Request& request) override {
    try {
      round_trip(request);
    } catch (...) {
      send_on_later();
      throw;
    }
    send_on_later();
  }

  void round_trip(const Request& request) {
    last_request_ = now();
    process().exchange({request.operation,
                        [&](JsonOut& out) {
                          out.member("now_ns", now());
                          request.write_arguments(out);
                        },
                        request.read_result, [this](Activity activity) { absorb(std::move(activity)); }, request.bytes,
                        request.short_form, request.meanwhile});
  }

  // A simulator takes its time only if it is busy and has cycles to run. Otherwise the work would hold it up.
  std::function<void()> work_for_the_wait() const {
    return waiting_wakes_ > 0 && now() > last_request_ ? while_waiting_ : nullptr;
  }

  void deliver(PlaneFrame frame) {
    flood().note_delivery();
    const bool polling = std::exchange(is_polling_, false);
    const auto write_arguments = [&](JsonOut& out) {
      out.member("plane", frame.plane);
      out.member("polling", polling);
    };
    exchange({.operation = "deliver",
              .write_arguments = write_arguments,
              .bytes = frame.bytes,
              .short_form = std::array<std::uint64_t, 4>{now_ns(), polling, frame.plane, frame.bytes.size()},
              .meanwhile = work_for_the_wait()});
  }

  void wake() {
    wakes_at_once_ = std::exchange(last_wake_, now()) == now() ? wakes_at_once_ + 1 : 1;
    if (wakes_at_once_ > kMaxWakesAtOnce) {
      process().fail(fmt::format("never lets time advance: it asked to be woken more than {} times at {} ns",
                                 kMaxWakesAtOnce, now().time_since_epoch().count()));
    }
    std::function<void()> meanwhile = work_for_the_wait();
    --waiting_wakes_;
    const bool polling = std::exchange(is_polling_, false);
    round_trip({.operation = "wake",
                .write_arguments = [&](JsonOut& out) { out.member("polling", polling); },
                .short_form = std::array<std::uint64_t, 2>{now_ns(), polling},
                .meanwhile = std::move(meanwhile)});
    send_on();
  }

  void absorb(Activity activity) {
    for (PlaneFrame& frame : activity.frames) {
      if (frame.plane >= links_.size()) throw JsonError(fmt::format("frames: there is no plane {}", frame.plane));
      if (frame.bytes.empty() || frame.bytes.size() > kMaxFrame) {
        throw JsonError(fmt::format("frames: a frame has {} bytes; expected 1 to {}", frame.bytes.size(), kMaxFrame));
      }
      stop_flood(flood().add_frame(frame.bytes.size()));
      outgoing_.push_back(std::move(frame));
    }
    for (const Time when : activity.wakes) {
      if (when < now()) {
        throw JsonError(fmt::format("wake_ns: time cannot go back from {} to {}", now().time_since_epoch().count(),
                                    when.time_since_epoch().count()));
      }
      if (when.time_since_epoch() > kLatestWake) throw JsonError("wake_ns: a time has more than 53 bits");
      if (++waiting_wakes_ > kMaxWaitingWakes) {
        throw JsonError(fmt::format("wake_ns: more than {} wakes are waiting", kMaxWaitingWakes));
      }
      schedule(when + start_, &LockStepDevice::wake);
    }
    if (activity.completions) stop_flood(flood().add_completions(activity.completions->size()));
    if (activity.events) stop_flood(flood().add_events(activity.events->size()));
    completions_.fill(activity.completions);
    events_.fill(activity.events);
  }

  // A port's receiver is called only from an action of the clock.
  void send_on_later() {
    if (!outgoing_.empty()) schedule(clock_.now(), &LockStepDevice::send_on);
  }

  void send_on() {
    for (PlaneFrame& frame : std::exchange(outgoing_, {})) links_[frame.plane].deliver(std::move(frame.bytes));
  }

  void schedule(Time when, void (LockStepDevice::*action)()) {
    clock_.schedule(when, [self = std::weak_ptr(self_), action] {
      if (const auto device = self.lock()) ((*device)->*action)();
    });
  }

  Clock& clock_;
  Duration start_;
  std::vector<CallbackPort> links_ =
      numbered_ports(kMaxPlanes, [this](std::size_t plane, Bytes frame) { deliver({plane, std::move(frame)}); });
  std::vector<PlaneFrame> outgoing_;
  std::function<void()> while_waiting_;
  Inbox<Completion> completions_;
  Inbox<AsyncEvent> events_;
  // Completions were polled since the last frame or wake, so they will be after the next.
  bool is_polling_ = false;
  std::size_t waiting_wakes_ = 0;
  std::size_t wakes_at_once_ = 0;
  Time last_wake_;
  Time last_request_;
  // Actions on the clock hold this weakly, so those that outlast the device do nothing.
  std::shared_ptr<LockStepDevice*> self_ = std::make_shared<LockStepDevice*>(this);
};

}  // namespace

LockStepDut::LockStepDut(const Options& options) {
  for (std::size_t i = 0; i < options.instances; ++i) idle_.push_back(&processes_.emplace_back(options));
}

// The one returned last goes out first, so no more are started than are used at once.
std::shared_ptr<AdapterProcess> LockStepDut::borrow() {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return !idle_.empty(); });
  AdapterProcess* process = idle_.back();
  idle_.pop_back();
  return {process, [this](AdapterProcess* used) { give_back(used); }};
}

void LockStepDut::give_back(AdapterProcess* process) {
  const std::lock_guard lock(mutex_);
  if (process->has_greeted()) {
    const DutInfo told = process->facts();
    if (!facts_) facts_ = told;
    add_new_notes(*facts_, told);
  }
  idle_.push_back(process);
  returned_.notify_one();
}

DutInfo LockStepDut::facts() {
  {
    const std::lock_guard lock(mutex_);
    if (facts_) return *facts_;
  }
  return borrow()->facts();
}

Device LockStepDut::open(Clock& clock, std::uint64_t seed) {
  auto device = std::make_unique<LockStepDevice>(borrow(), clock);
  device->begin(seed);
  std::vector<Port*> ports = device->ports();
  std::function<void()>* while_waiting = device->while_waiting();
  return {.adapter = std::move(device), .ports = std::move(ports), .while_waiting = while_waiting};
}

}  // namespace mrcheck::exec
