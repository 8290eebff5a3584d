#include "dut-adapters/reference/endpoint/nic.h"

#include <algorithm>
#include <utility>

#include "traffic/ports/frame_buffers.h"

namespace mrcheck::reference {

Nic::Nic(Clock& clock, endpoint::Endpoint& engine, const Design& design, std::size_t planes)
    : clock_(clock),
      engine_(engine),
      design_(design),
      links_(numbered_ports(planes, std::bind_front(&Nic::accept, this))),
      lines_(planes, Line(400'000'000'000)) {}

template <void (Nic::*kAction)()>
void Nic::schedule(Time when) {
  clock_.schedule(when, [handle = handles_.make()] {
    if (Nic* nic = handle.get()) (nic->*kAction)();
  });
}

void Nic::accept(std::size_t plane, Bytes frame) {
  const Pipeline& pipeline = design_.pipeline;
  const Time now = clock_.now();
  const Time turn = std::max(now, next_receive_);
  if (turn - now > pipeline.receive_fifo * pipeline.receive_gap) return;
  next_receive_ = turn + pipeline.receive_gap;
  ingress_.push_back({{now, plane}, compact(std::move(frame))});
  schedule<&Nic::process_next>(turn + pipeline.ingress);
}

void Nic::process_next() {
  Incoming next = std::move(ingress_.front());
  ingress_.pop_front();
  Bytes frame = expand(std::move(next.frame));
  design_.wrappers.incoming(engine_.device(), frame);
  engine_.receive(frame, next.arrival);
  give_back(std::move(frame));
  pump();
}

void Nic::emit_next() {
  Leaving next = std::move(egress_.front());
  egress_.pop_front();
  links_[next.plane].deliver(expand(std::move(next.frame)));
}

void Nic::on_wake() {
  wakes_.pop_back();
  pump();
}

// A frame is chosen only when its port is free, so nothing but the pipeline lies between a decision and the wire.
void Nic::pump() {
  const Time now = clock_.now();
  const Time departure = now + design_.pipeline.egress;
  engine_.run_timers(now);
  while (auto outgoing = engine_.next_frame({now, departure, free_planes(now)})) {
    if (outgoing->frame.empty()) continue;
    lines_[outgoing->plane].send(now, outgoing->frame.size());
    next_send_ = now + design_.pipeline.send_gap;
    egress_.push_back({outgoing->plane, compact(std::move(outgoing->frame))});
    schedule<&Nic::emit_next>(departure);
  }
  Time next = engine_.next_wake(free_planes(now));
  if (engine_.has_backlog()) {
    for (const Line& line : lines_) {
      if (const Time free = std::max(line.free_at(), next_send_); free > now) next = std::min(next, free);
    }
  }
  wake_at(next);
}

endpoint::PlaneMask Nic::free_planes(Time now) const {
  endpoint::PlaneMask free = 0;
  if (now < next_send_) return free;
  for (std::size_t plane = 0; plane < lines_.size(); ++plane)
    free |= lines_[plane].free_at() <= now ? endpoint::plane_bit(plane) : 0;
  return free;
}

void Nic::wake_at(Time when) {
  if (when == kNever || (!wakes_.empty() && wakes_.back() <= when)) return;
  wakes_.push_back(when);
  schedule<&Nic::on_wake>(when);
}

}  // namespace mrcheck::reference
