#pragma once

#include "spec/judge/core/seq_window.h"
#include "spec/judge/core/timestamp_rule.h"

namespace mrcheck {

// What §6.3.1 and §6.3.5 tell a responder to do with a request.
enum class RequestClass : std::uint8_t {
  kNew,
  kDuplicate,
  kTrimmed,
  kInvalid,  // fails RC header validation, or finds its QP in ERROR
  kBeyondWindow,
  kBeforeFirst,
  kFatal,
  kPlainRc,
  kProbe,
};

// One request that has reached the responder, with all that a reply may copy from it.
struct Arrival {
  Time time;
  PackedFrameId frame;
  Seq seq = 0;                 // the id, for a probe
  std::int64_t previous = -1;  // the earlier copy of this PSN
  Seq proven_cack = 0;         // when it arrived
  Entropy entropy;
  std::uint16_t outer_label = 0;
  std::uint16_t udp_length = 0;
  Stamp stamp;
  Psn probe_psn;
  Req rule = Req::WIN_02;  // the requirement that says what to do with it
  RequestClass request_class = RequestClass::kNew;
  std::uint8_t syndrome = 0;  // of the NAK that it deserves; 0 if any fatal one will do
  bool ack_request = false;
  bool rtx = false;
  bool marked = false;
  bool last_hop : 1 = false;
  bool continues_message : 1 = false;
  bool ends_message : 1 = false;
  bool empty : 1 = false;    // a write of no bytes
  bool wrapped : 1 = false;  // in SRv6
  bool out_of_order : 1 = false;
  // A First packet that fits its region, though its message does not. It may be taken or refused.
  bool message_overruns : 1 = false;
  // The device may not ignore it: it was paced, and is not near the edge of a window that we cannot see.
  bool must_handle : 1 = false;

  bool is_new() const { return request_class == RequestClass::kNew; }
  bool is_duplicate() const { return request_class == RequestClass::kDuplicate; }
  bool is_trimmed() const { return request_class == RequestClass::kTrimmed; }
  bool is_probe() const { return request_class == RequestClass::kProbe; }
  bool is_acceptable() const { return is_new() || is_duplicate(); }
  // The count of received bytes may take it for a second copy.
  bool is_repeat() const { return is_duplicate() || request_class == RequestClass::kBeforeFirst; }
  // The requirement that the device breaks if it executes a request that is not new, or fails because of one.
  Req rule_if_acted_on() const { return is_trimmed() ? Req::TRIM_01 : rule; }
};

// These and the slots are most of the memory of a capture with many connections.
static_assert(sizeof(Arrival) <= 64);

// Fills in a blank Arrival, as if the request were new and valid.
void describe_request(Arrival& arrival, const SeenFrame& seen, const CheckContext& context);
// Works out from a request's content what the responder has to do with it (§6.3.1, Table 6-14). `attributes` is null in
// a capture, where keys, bounds and the PMTU are unknown.
void classify_request(Arrival& arrival, const SeenFrame& seen, const CheckContext& context,
                      const QpAttributes* attributes);
// Of a write in a capture that is intact and has its whole content: whether classify_request() would leave it new.
bool is_valid_write(const SeenFrame& seen);

// Bounds on what a responder held above cack_psn at the moment that a SACK describes.
struct ReceivedPsns {
  std::uint32_t min_packets = 0;
  std::uint32_t max_packets = 0;
  std::int64_t min_bytes = 0;
  std::int64_t max_bytes = 0;
  // The first packet that counts only because its time has come.
  std::optional<Seq> unproven;

  void add_possible(std::uint32_t bytes) {
    ++max_packets;
    max_bytes += bytes;
  }
  void add_required(std::uint32_t bytes) {
    ++min_packets;
    min_bytes += bytes;
    add_possible(bytes);
  }
  void add(const ReceivedPsns& higher) {
    min_packets += higher.min_packets;
    max_packets += higher.max_packets;
    min_bytes += higher.min_bytes;
    max_bytes += higher.max_bytes;
    if (!unproven) unproven = higher.unproven;
  }
  bool operator==(const ReceivedPsns&) const = default;
};

// The same for an aligned block of PSNs. It is cached, so that a SACK far above a hole counts only what has changed.
struct ReceivedInBlock {
  static constexpr int kBits = 6;
  static constexpr Seq kSize = Seq{1} << kBits;

  ReceivedPsns received_psns;
  // The span of time in which the responder may have held exactly these. It is empty at first.
  Time earliest = kNever;
  Time latest = Time::min();
  bool excuses_silence = false;
};

// Bounds on which packets a responder holds. A packet that is seen at the port is not yet received:
// 1. The device may hold it once it has arrived.
// 2. It must hold it once it has said so in a SACK or ACK. The packet is then called proven.
// 3. It must also hold it after the reaction time, unless it was allowed to drop it (see Arrival::must_handle).
class ReceiveModel {
 public:
  // Of one PSN, which is more than any finite retry count allows.
  static constexpr int kMaxCopies = 64;

  // What is known of one PSN.
  struct Slot {
    Time proven = kNever;   // when the device first reported it
    Time held_by = kNever;  // when the device has to have taken it in
    std::int64_t last_arrival = -1;
    std::int64_t bytes_through = 0;  // nominal bytes up to here, once cack has passed
    std::uint32_t bytes = 0;
    std::uint16_t copies = 0;  // that the device could accept and has not refused
    std::uint8_t arrivals = 0;
    bool saw_original : 1 = false;
    bool continues_message : 1 = false;
    bool ends_message : 1 = false;
    bool out_of_order : 1 = false;

    bool may_be_held() const { return copies > 0 || proven != kNever; }
  };

  ReceiveModel(CheckContext& context, const QpAttributes* attributes, Seq history);

  // Until the first frame, a capture gives no PSN to count from.
  Seq locate(Psn psn);
  Seq locate_report(Psn psn) { return located_ ? unwrap(psn, proven_cack_) : locate(psn); }
  // `arrival` comes classified by its content; the window may change that.
  const Arrival& add(Arrival& arrival, Time must_act_by);
  // In a capture: nothing of this PSN has been seen, and it is within the window.
  bool awaits(Seq seq) const;
  // What add() comes to for a valid write with such a PSN.
  const Arrival& add_first_copy(const SeenFrame& seen, Seq seq);
  // For a request that gets no slot, such as a probe.
  const Arrival& add_stray(const Arrival& arrival);

  void prove_through(Seq cack, Time time);
  void prove(Seq seq, Time time);
  void refuse(Seq seq);
  void release(Seq seq);
  void release_above(Seq seq);
  void set_advertised_window(int packets);
  // Slots and arrivals may move.
  void shrink_to_fit();

  // From now on, every packet that the device holds is one that we know of.
  void anchor(Time time);
  // Nothing came before the capture began.
  void anchor_at_start(Seq cack);
  bool anchored() const { return anchored_since_ != kNever; }
  Time anchored_since() const { return anchored_since_; }

  const Slot* slot(Seq seq) const { return slots_.find(seq); }
  bool may_hold(Seq seq) const;
  bool must_hold(Seq seq, Time time) const;
  bool is_proven(Seq seq, Time time) const;
  // Of the block of PSNs from `first` on, which must all have a slot.
  const ReceivedPsns& received_in_block(Seq first, Time time);
  // Every copy that has arrived whole was one that had to be refused with a NAK.
  bool is_surely_refused(Seq seq) const;
  bool is_before_first(Seq seq) const { return first_ && seq < *first_; }
  // No transmission of this PSN with this rtx flag can have come before the capture began, or have been forgotten.
  bool knows_every_copy(Seq seq, bool rtx) const;
  // Nor can a duplicate that the network made of one, and then marked or trimmed.
  bool knows_every_duplicate(Seq seq) const;

  Seq lowest() const { return slots_.begin(); }
  Seq highest() const { return slots_.end() - 1; }
  Seq proven_cack() const { return proven_cack_; }
  Seq possible_cack() const { return possible_cack_; }
  // Everything up to here is proven, or has to be taken in.
  Seq sure_cack() const { return sure_cack_; }
  std::optional<int> static_window() const { return dynamic_ ? std::nullopt : window_; }
  std::optional<std::int64_t> bytes_through(Seq seq) const;
  std::int64_t duplicate_bytes() const { return duplicate_bytes_; }

  // Newest first.
  template <class Visit>
  void for_each_copy(Seq seq, Visit visit) const {
    const Slot* found = slot(seq);
    for (std::int64_t at = found != nullptr ? found->last_arrival : -1, left = kMaxCopies;
         left > 0 && log_.find(at) != nullptr; --left) {
      visit(*log_.find(at));
      at = log_.find(at)->previous;
    }
  }
  // The latest requests that have no slot: probes, old duplicates, and PSNs outside any window.
  const SeqWindow<Arrival>& strays() const { return strays_; }
  bool forgot_strays() const { return strays_.begin() > 0; }
  // The newest of the last few requests that satisfies `wanted`, or null.
  template <class Wanted>
  const Arrival* find_recent(Wanted wanted) const {
    const Arrival* newest = nullptr;
    for (const SeqWindow<Arrival>* list : {&log_, &strays_}) {
      for (std::int64_t at = std::max(list->begin(), list->end() - kBitmapBits); at < list->end(); ++at) {
        const Arrival* request = list->find(at);
        if (wanted(*request) && (newest == nullptr || request->time >= newest->time)) newest = request;
      }
    }
    return newest;
  }

 private:
  void place_in_window(Arrival& arrival) const;
  bool is_surely_inside(Seq seq) const { return has_cack_ && seq <= sure_cack_ + window_.value_or(kPacketsPerMpr); }
  void count_copy(Slot& slot, const Arrival& arrival, Time must_act_by);
  void readmit_near_misses(Time now);
  void advance();
  // Enough if only this PSN has changed, and may now be held.
  void advance_over(Seq seq);
  // Whatever changes a slot's copies, bytes or times gets the slot from here.
  Slot& slot_to_change(Seq seq);
  ReceivedInBlock count_block(Seq first, Time time) const;
  void restart_at(Seq seq);

  CheckContext& context_;
  Seq history_;
  SeqWindow<Slot> slots_;
  SeqWindow<ReceivedInBlock> blocks_;
  SeqWindow<Arrival> log_;
  SeqWindow<Arrival> strays_;
  std::vector<std::int64_t> near_misses_;

  std::optional<Seq> first_;
  std::optional<int> window_;
  bool dynamic_ = false;
  bool located_ = false;
  bool has_cack_ = false;
  Time anchored_since_ = kNever;
  Seq anchored_above_ = 0;
  Seq highest_when_anchored_ = 0;
  Seq proven_cack_ = 0;
  Seq possible_cack_ = 0;
  Seq sure_cack_ = 0;
  Time retired_proven_ = kNever;
  std::int64_t proven_bytes_ = 0;
  std::int64_t duplicate_bytes_ = 0;
};

}  // namespace mrcheck
