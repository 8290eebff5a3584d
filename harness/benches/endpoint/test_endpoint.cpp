#include "harness/benches/endpoint/test_endpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/device/partial_device.h"
#include "reports/text/wording.h"
#include "spec/base/random.h"

namespace mrcheck {
namespace {

constexpr std::size_t kSendQueueDepth = 256;
// No frame and no completion can name it.
constexpr Qpn kNoQpn = UINT32_MAX;

}  // namespace

TestEndpoint::TestEndpoint(const Plan& plan, End end, Device device, std::uint64_t seed, Listener listener)
    : EndpointDriver(std::move(device), plan.claims_of(end).capabilities, std::move(listener)),
      plan_(plan),
      end_(end),
      seed_(seed) {}

std::size_t TestEndpoint::completion_slots(std::size_t qp) const {
  return end_ == End::kDevice ? plan_.qp(qp).completion_slots : QpSetup{}.completion_slots;
}

void TestEndpoint::make_qps() {
  for (std::size_t qp = 0; qp < plan_.setup.qps; ++qp) qpns_.push_back(adapter().create_qp(completion_slots(qp)));
  work_.resize(qpns_.size());
}

void TestEndpoint::destroy(std::size_t qp) {
  adapter().destroy_qp(qpns_[qp]);
  record(QpDestroyed{std::exchange(qpns_[qp], kNoQpn)});
  forget_work(qp);
}

bool TestEndpoint::has_qp(std::size_t qp) const { return qpns_[qp] != kNoQpn; }

void TestEndpoint::remake(std::size_t qp) {
  make_profiles(plan_.qp(qp));
  qpns_[qp] = adapter().create_qp(completion_slots(qp));
}

// The new ones are made first, so that they cannot get the numbers of the old.
void TestEndpoint::renew_qps() {
  const std::vector<Qpn> old = std::exchange(qpns_, {});
  make_qps();
  for (const Qpn qpn : old) {
    adapter().destroy_qp(qpn);
    record(QpDestroyed{qpn});
  }
}

void TestEndpoint::adopt_ev_profile(ProfileId id, EvProfile listed) { paths_[0] = {id, std::move(listed), false}; }

void TestEndpoint::adopt_cc_profile(ProfileId id, const CcProfile& settings) { congestion_[0] = {id, settings}; }

QpAttributes TestEndpoint::attributes(std::size_t qp, Qpn peer_qpn) const {
  QpAttributes planned = plan_.attributes(end_, qp, peer_qpn);
  planned.ev_profile = paths_of(qp).id;
  planned.cc_profile = congestion_.at(plan_.qp(qp).cc_profile).id;
  return planned;
}

void TestEndpoint::make_profiles(const QpSetup& settings) {
  if (!paths_.contains(settings.ev_profile)) {
    Paths made{.profile = plan_.ev_profile(end_, settings)};
    if (made.profile) {
      made.id = adapter().create_ev_profile(*made.profile);
      if (made.profile->evs.empty()) made.profile->evs = adapter().query_evs(*made.id);
    }
    paths_[settings.ev_profile] = std::move(made);
  }
  if (!congestion_.try_emplace(settings.cc_profile).second) return;
  // Congestion control is the sender's, so a block that only responds need not know of it.
  if (end_ == End::kDevice && is_among(Part::kRequester, plan_.file.lacks)) return;
  try {
    const CcProfile profile = plan_.cc_profile(settings);
    const ProfileId id = adapter().create_cc_profile(profile);
    congestion_[settings.cc_profile] = {id, profile};
  } catch (const Unsupported&) {
    // The device's own settings will do for a test that asks for none, or in which it sends no data.
    if (settings.sets_congestion && end_ == plan_.requester()) throw;
  }
}

void TestEndpoint::prepare() {
  configure(plan_.network(end_));
  make_profiles(plan_.setup);
  for (std::size_t qp = 0; qp < plan_.setup.qps; ++qp) make_profiles(plan_.qp(qp));
  make_qps();
}

void TestEndpoint::connect(TestEndpoint& peer) {
  peer_ = &peer;
  for (std::size_t qp = 0; qp < qpns_.size(); ++qp) connect(qp);
}

void TestEndpoint::connect(std::size_t qp) {
  const Paths& paths = paths_of(qp);
  connect_qp({qpns_[qp], attributes(qp, peer_->qpns_[qp]), completion_slots(qp),
              paths.is_known_to_judge ? paths.profile : std::nullopt, congestion_.at(plan_.qp(qp).cc_profile).profile});
  // The monitors of a QP know only what they were told after it was connected.
  for (const std::size_t ev : paths.denied) record(EvStateKnown{ev_profile_id(qp), ev, EvState::kDenied});
  for (const std::size_t plane : disabled_planes_) record(PortEnabled{plane, false});
  for (std::size_t i = 0; i < plan_.qp(qp).receives.value_or(0); ++i) post_receive(qpns_[qp], next_id_++);
}

// A device may send a frame before its profiles are made.
const TestEndpoint::Paths& TestEndpoint::paths_of(std::optional<std::size_t> qp) const {
  static const Paths none;
  const auto found = paths_.find(qp ? plan_.qp(*qp).ev_profile : 0);
  return found != paths_.end() ? found->second : none;
}

ProfileId TestEndpoint::ev_profile_id(std::optional<std::size_t> qp) const {
  const std::optional<ProfileId> id = paths_of(qp).id;
  if (!id) throw Unsupported("the device has no EV profile");
  return *id;
}

void TestEndpoint::deny_ev(std::optional<std::size_t> qp, std::size_t ev, bool denied) {
  const ProfileId profile = ev_profile_id(qp);
  record_around([&] { adapter().deny_ev(profile, ev, denied); },
                EvStateKnown{profile, ev, denied ? EvState::kDenied : EvState::kGood}, !denied);
  std::set<std::size_t>& known = paths_[qp ? plan_.qp(*qp).ev_profile : 0].denied;
  known.erase(ev);
  if (denied) known.insert(ev);
}

void TestEndpoint::enable_port(std::size_t plane, bool enabled) {
  record_around([&] { adapter().enable_port(plane, enabled); }, PortEnabled{plane, enabled}, enabled);
  disabled_planes_.erase(plane);
  if (!enabled) disabled_planes_.insert(plane);
}

const MemoryRegion& TestEndpoint::source(std::size_t region) {
  std::optional<MemoryRegion>& made = regions_[region].source;
  const RegionSetup wanted = plan_.setup.region(region);
  if (!made) made = register_memory(wanted.size, derive_seed(seed_, "source") + region, false, wanted.source_address);
  return *made;
}

const MemoryRegion& TestEndpoint::target(std::size_t region) {
  std::optional<MemoryRegion>& made = regions_[region].target;
  const RegionSetup wanted = plan_.setup.region(region);
  if (!made)
    made = register_memory(wanted.size, derive_seed(seed_, "target") + region, wanted.remote_write, wanted.address);
  return *made;
}

std::vector<MemoryRegion> TestEndpoint::targets() const {
  std::vector<MemoryRegion> registered;
  for (const Region& region : regions_) {
    if (region.target) registered.push_back(*region.target);
  }
  return registered;
}

std::uint64_t TestEndpoint::allocate(std::uint64_t length, const MessagePlace& place) {
  const MemoryRegion& memory = target(place.region);
  Region& region = regions_[place.region];
  const auto aligned = [&](std::uint64_t offset) {
    return offset + (place.page_offset ? (*place.page_offset - memory.address - offset) % kPageBytes : 0);
  };
  std::uint64_t offset = place.offset.value_or(aligned(region.next_offset));
  if (!place.offset) {
    if (offset + length > memory.length) offset = aligned(0);
    region.next_offset = offset + length;
  }
  return offset;
}

std::uint32_t TestEndpoint::expect_immediate(std::size_t qp, std::optional<std::uint64_t> id) {
  if (!plan_.qp(qp).receives) post_receive(qpns_[qp], id ? *id : next_id_++);
  return next_immediate_++;
}

void TestEndpoint::post(const PostOrder& order) {
  // Work that was waiting when the QP failed is never posted. New work is, and the device has to flush it.
  if (work_[order.qp].backlog.empty()) work_[order.qp].failed = false;
  work_[order.qp].backlog.push_back(order);
  work_[order.qp].ordered += order.count;
  work_[order.qp].ordered_packets +=
      packets_for(order.length, plan_.qp(order.qp).pmtu) * static_cast<std::int64_t>(order.count);
  top_up(order.qp);
}

void TestEndpoint::top_up(std::size_t qp) {
  QpWork& work = work_[qp];
  while (!work.backlog.empty() && work.outstanding.size() < kSendQueueDepth && !work.failed) {
    PostOrder& order = work.backlog.front();
    const std::size_t limit = plan_.attributes(end_, qp, 0).send_write_imm_limit;
    if (order.immediate && !order.over_limit && work.outstanding_immediates >= limit) return;
    const MemoryRegion& local = source(order.place.region);
    const MemoryRegion& remote = peer_->target(order.place.region);
    // Both offsets are the same, so writes that overlap after going round agree.
    const std::uint64_t offset = peer_->allocate(order.length, order.place);
    WorkRequest request{order.id ? *order.id : next_id_++, local.address + offset, local.local_key,
                        remote.address + offset,           remote.remote_key,      order.length};
    if (order.bad_local_key) request.local_key ^= 0x5a5a00;
    if (order.immediate) request.immediate = peer_->expect_immediate(qp, order.id);
    if (order.id) ++*order.id;
    if (order.place.offset) *order.place.offset += order.length;
    work.outstanding.push_back(order.immediate);
    work.outstanding_immediates += order.immediate ? 1 : 0;
    if (--order.count == 0) work.backlog.pop_front();
    post_write(qpns_[qp], request);
  }
}

void TestEndpoint::poll() {
  for (const AsyncEvent& event : poll_events()) events_.push_back(event);
  if (end_ == End::kDevice && !plan_.setup.poll_completions) return;
  if (poll_completions([this](const Completion& completion) { on_completion(completion); }) == 0) return;
  for (std::size_t qp = 0; qp < work_.size(); ++qp) top_up(qp);
}

void TestEndpoint::on_completion(const Completion& completion) {
  const auto qpn = std::ranges::find(qpns_, completion.qpn);
  if (qpn == qpns_.end()) return;
  QpWork& work = work_[qpn - qpns_.begin()];
  ++work.completed[{completion.queue, completion.status}];
  work.completions.push_back(completion);
  if (completion.queue != WorkQueue::kSend || work.outstanding.empty()) return;
  work.outstanding_immediates -= work.outstanding.front() ? 1 : 0;
  work.outstanding.pop_front();
  work.failed = work.failed || completion.status != CompletionStatus::kSuccess;
}

EvState TestEndpoint::read_ev_state(std::optional<std::size_t> qp, std::size_t ev) {
  const EvState state = adapter().query_ev_state(ev_profile_id(qp), ev);
  if (state == EvState::kAssumedBad) record(EvStateKnown{ev_profile_id(qp), ev, state});
  return state;
}

std::uint64_t TestEndpoint::ordered(const NumberSet& qps) const {
  std::uint64_t total = 0;
  for (std::size_t qp = 0; qp < work_.size(); ++qp) total += qps.contains(qp) ? work_[qp].ordered : 0;
  return total;
}

std::uint64_t TestEndpoint::completed(WorkQueue queue, std::optional<CompletionStatus> status,
                                      const NumberSet& qps) const {
  std::uint64_t total = 0;
  for (std::size_t qp = 0; qp < work_.size(); ++qp) {
    if (!qps.contains(qp)) continue;
    for (const auto& [kind, count] : work_[qp].completed) {
      if (kind.first == queue && status.value_or(kind.second) == kind.second) total += count;
    }
  }
  return total;
}

std::uint64_t TestEndpoint::completed(const CompletionPattern& pattern, const NumberSet& qps) const {
  if (!pattern.has_details()) return completed(pattern.queue, pattern.status, qps);
  const auto fits = [&](const Completion& found) {
    return found.queue == pattern.queue && pattern.status.value_or(found.status) == found.status &&
           pattern.id.value_or(found.id) == found.id && pattern.length.value_or(found.length) == found.length &&
           pattern.immediate.value_or(found.immediate) == found.immediate;
  };
  std::uint64_t total = 0;
  for (std::size_t qp = 0; qp < work_.size(); ++qp)
    total += qps.contains(qp) ? std::ranges::count_if(work_[qp].completions, fits) : 0;
  return total;
}

std::string TestEndpoint::describe_details(WorkQueue queue, const NumberSet& qps) const {
  constexpr std::size_t kMaxShown = 3;
  std::vector<std::string> shown;
  for (std::size_t qp = 0; qp < work_.size(); ++qp) {
    for (const Completion& found : work_[qp].completions) {
      if (!qps.contains(qp) || found.queue != queue) continue;
      if (shown.size() == kMaxShown) shown.erase(shown.begin());
      shown.push_back(fmt::format("{} with id {:#x}", name_of(found.status), found.id));
      if (queue == WorkQueue::kReceive && found.status == CompletionStatus::kSuccess)
        shown.back() += fmt::format(", length {} and immediate {:#x}", found.length, found.immediate);
    }
  }
  return shown.empty() ? "none" : joined(shown, "; ");
}

std::string TestEndpoint::describe_completions(WorkQueue queue, const NumberSet& qps) const {
  std::string text;
  for (std::size_t i = 0; i <= index_of(CompletionStatus::kOtherError); ++i) {
    const auto status = static_cast<CompletionStatus>(i);
    if (const auto count = completed(queue, status, qps))
      append_item(text, fmt::format("{} {}", count, name_of(status)));
  }
  return text.empty() ? "none" : text;
}

}  // namespace mrcheck
