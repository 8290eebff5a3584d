// Reads and decodes a capture on several threads, and feeds it to analysis passes in order.
#pragma once

#include <memory>

#include "harness/tools/analyze/analysis.h"
#include "harness/tools/analyze/analysis_pass.h"
#include "harness/tools/analyze/slices.h"
#include "traffic/capture/reader.h"

namespace mrcheck {

// How frames are decoded.
struct Decoding {
  UdpPorts ports;
  const SliceRule& slices;
};

// Gives every frame of the source to each pass, and finishes them. A fallback pass comes last, and takes over once the
// first finds the roles ambiguous.
void run_passes(CaptureReader& source, const Decoding& decoding, std::span<const std::unique_ptr<AnalysisPass>> passes,
                const AnalysisSettings& settings);

}  // namespace mrcheck
