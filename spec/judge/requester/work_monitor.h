#pragma once

#include "spec/judge/requester/posted_work.h"
#include "spec/judge/requester/send_model.h"

namespace mrcheck {

// Checks that each write carries the right part of the work that was posted, in the right traffic class (§6.2.2,
// §7.5.5.1). The first PSN, the PMTU and the order of posting fix what every PSN must hold, so each packet can be
// compared with that. Needs the host's events.
class WorkMonitor {
 public:
  WorkMonitor(CheckContext& context, const SendModel& model, const PostedWork& work)
      : context_(context), model_(model), work_(work) {}

  enum class Fit : std::uint8_t { kAsPosted, kMalformed, kNotPosted };

  // Before the model takes in the copy. Judging the content of a malformed packet further would only mislead.
  Fit on_sent(const SeenFrame& seen, Seq seq);
  void on_posted(Time time);
  void finish();

 private:
  bool check_layout(const SeenFrame& seen, const Message& message);
  bool check_shape(const SeenFrame& seen, Seq seq, const Message& message);
  void check_fields(const SeenFrame& seen, Seq seq, const Message& message);
  void check_resend(const SeenFrame& seen, Seq seq, const Message& message);
  void check_class(const SeenFrame& seen, Seq seq);
  void watch_write_imm_limit(const SeenFrame& seen, Seq seq);

  CheckContext& context_;
  const SendModel& model_;
  const PostedWork& work_;
  std::optional<Where> idle_without_request_;
};

}  // namespace mrcheck
