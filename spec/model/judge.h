// The one judge of every test and every capture: events in, a ledger out.
#pragma once

#include <memory>

#include "spec/model/connection_result.h"
#include "spec/model/decoded_frame.h"
#include "spec/model/judge_settings.h"
#include "spec/model/ledger.h"

namespace mrcheck {

class Judge {
 public:
  // These bound memory. Past either, the judge is full.
  static constexpr std::size_t kMostConnections = 250'000;
  static constexpr std::size_t kMostHosts = 150'000;

  explicit Judge(const JudgeSettings& settings);
  ~Judge();
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;

  // For the first few MRC frames of a capture, before any is observed.
  void foresee(const DecodedFrame& frame, Time time);
  // Events come in time order. The view is of the event's bytes.
  FrameView observe(const FrameEvent& event);
  // For a caller that has decoded the event's bytes, with the ports of the settings. False once the judge is full: it
  // has had to leave a frame unjudged, and the ledger's doubt says why.
  bool observe(const FrameEvent& event, const DecodedFrame& frame);
  void observe(const HostEvent& event);
  // Judges what is still open. Nothing may be observed afterwards.
  void finish(Time end);

  const Ledger& ledger() const;
  // One entry for each device that was judged.
  std::vector<ReadingEvidence> readings() const;
  // An address was seen in both roles, so a capture taken at one role does not say whose ports those were.
  bool roles_are_ambiguous() const;
  // Of a capture; a run keeps no statistics.
  ConnectionsResult connections() const;
  std::size_t connection_count() const;
  // There were so many that the later ones remembered less of their past.
  bool has_shortened_history() const;

 private:
  class Router;
  std::unique_ptr<Router> router_;
};

}  // namespace mrcheck
