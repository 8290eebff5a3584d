// Feedback names the responder's QP by its low 16 bits (§7.5.5), which several connections between two hosts may
// share. In a capture, such namesakes are told apart by the write that the feedback answers.
#pragma once

#include "spec/model/connection_table.h"

namespace mrcheck {

// For a SACK or NACK. `first` heads the namesakes, and `bound` is the one, if any, that has its requester's number.
// Null while the owner cannot be told; those that it may be then note that they have missed feedback.
Connection* owner_among_namesakes(Connection& first, Connection* bound, const Seen& feedback);

}  // namespace mrcheck
