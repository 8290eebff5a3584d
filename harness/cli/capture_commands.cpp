// The commands that read or write captures: `analyze`, `decode` and `generate`.
#include <fmt/format.h>

#include "harness/cli/commands.h"
#include "harness/cli/result_output.h"
#include "harness/evidence/output_folder.h"
#include "harness/input/values.h"
#include "harness/run/verdicts.h"
#include "harness/tools/analyze/analysis.h"
#include "harness/tools/analyze/analysis_record.h"
#include "harness/tools/generate/description_file.h"
#include "reports/frames/frame_text.h"
#include "reports/text/terminal.h"
#include "traffic/capture/file_sink.h"
#include "traffic/capture/foreign_frame.h"
#include "traffic/capture/reader.h"
#include "traffic/generate/conversation.h"
#include "traffic/os/interrupt.h"
#include "traffic/os/wall_clock.h"
#include "traffic/ports/batch_sender.h"

namespace mrcheck {
namespace {

std::optional<DeviceFile> optional_device(const std::string& name) {
  return name.empty() ? std::nullopt : std::optional(load_device(name));
}

// A short file gets no progress bar.
std::function<void(const AnalysisProgress&)> progress_shown_on(Console& console, const std::string& live) {
  return [&console, live, next = Duration::min()](const AnalysisProgress& progress) mutable {
    constexpr std::uint64_t kLongFile = 16 << 20;
    if (!live.empty() && progress.frames == 0) console.print_error("watching " + live + "; Ctrl-C ends the capture");
    if ((live.empty() && progress.bytes < kLongFile) || steady_now() < next) return;
    next = steady_now() + 100ms;
    console.progress_bar(progress.share, fmt::format("{} frames, {} MB", progress.frames, progress.bytes / 1'000'000));
  };
}

// Names the protocol of a frame that could be mistaken for MRC.
std::string remark_on(const CapturedFrame& frame, const FrameView& view, UdpPorts ports) {
  if (!frame.decodable || view.protocol() != Protocol::kOther) return {};
  const Foreign kind = classify_foreign(frame, view, ports);
  return kind < Foreign::kUdp ? fmt::format(" [{}]", name_of(kind)) : "";
}

std::optional<PortKind> port_kind_in(const std::optional<std::string>& option) {
  return option ? std::optional(read_named(Node::parse(*option, "--port-kind"), PortKind::kAfXdp)) : std::nullopt;
}

std::unique_ptr<FrameSink> open_sink(const GenerateCommand& command, const generate::Description& traffic,
                                     Console& console) {
  if (command.interfaces.empty()) return open_file_sink(command.out, traffic.planes, console.notice);
  // Flooding a real network has to be asked for.
  if (!traffic.rate) throw InputError("sending needs a rate: give --rate, such as 1Gbps, 100kpps or max");
  return open_batch_sender(command.interfaces, traffic.rate->bits > 0 || traffic.rate->frames > 0,
                           port_kind_in(command.port_kind),
                           [&](const std::string& text) { console.print_error(text); });
}

}  // namespace

int execute(const AnalyzeCommand& command, Console& console) {
  if (command.captures.empty() == command.live.empty()) throw InputError("give either capture files or --live IFACE");
  const std::optional<DeviceFile> device = optional_device(command.dut);
  if (!command.at.empty() && (command.at == "switch") != (device && device->switch_lab)) {
    throw InputError("--at switch goes with the device file of a switch, and no other --at does");
  }
  AnalysisSettings settings{.captures = command.captures,
                            .capture_point = command.at.empty()          ? CapturePoint::kAnywhere
                                             : command.at == "requester" ? CapturePoint::kAtRequester
                                                                         : CapturePoint::kAtResponder,
                            .device = device ? &*device : nullptr,
                            .strict = command.strict,
                            .udp_port = command.udp_port,
                            .jobs = command.jobs,
                            .on_progress = progress_shown_on(console, command.live)};
  if (!command.live.empty()) {
    settings.captures = {command.live};
    settings.live = {.frames = command.count, .port_kind = port_kind_in(command.port_kind).value_or(PortKind::kPcap)};
    if (command.time) settings.live->time = read_duration(Node::parse(*command.time, "--time"));
  }
  const InterruptGuard guard;
  const OutputSettings output{command.out, command.replace, command.captures, console.notice};
  std::optional<OutputFolder> folder;
  try {
    folder.emplace(output);
  } catch (const InputError&) {
    // The folder is tried again once the findings are printed. Watching an interface for hours would be in vain.
    if (settings.live) throw;
  }
  Result result = analyze(begin_result("analyze", console.command_line), settings);
  // A signal is the ordinary end of a live capture.
  if (!settings.live && was_signalled()) mark_interrupted(result, "a signal ended the reading of the capture");
  console.print(render_causes(result, console.style()));
  console.print(render_suspects(result));
  console.print(render_connections(result.connections));
  console.print(render_findings(result, console.style()));
  console.print(render_summary(result, console.style()));
  if (!folder) folder.emplace(output);
  const CleanupScope to_the_end;
  record_analysis(result, settings, command.digest, *folder);
  folder->write_documents(result);
  print_report_path(*folder, console);
  return exit_status(result);
}

int execute(const DecodeCommand& command, Console& console) {
  const std::optional<DeviceFile> device = optional_device(command.dut);
  const UdpPorts ports = udp_ports_of(device ? &*device : nullptr, command.udp_port);
  CaptureReader reader({command.capture});
  std::optional<Time> start;
  while (const CapturedFrame* frame = reader.next()) {
    const FrameView view(frame->decodable ? frame->bytes : ByteSpan{}, frame->wire_length, frame->link, ports);
    if (!start) start = frame->time;
    const std::chrono::duration<double> elapsed = frame->time - *start;
    console.print(command.json ? frame_json(view, frame->number, frame->time, frame->wire_length) + "\n"
                               : fmt::format("{:>6} {:>12.9f}  {}{}\n", frame->number, elapsed.count(),
                                             describe_frame(view), remark_on(*frame, view, ports)));
  }
  for (const std::string& warning : reader.warnings()) console.print_error("warning: " + warning);
  return 0;
}

int execute(const GenerateCommand& command, Console& console) {
  if (command.out.empty() == command.interfaces.empty())
    throw InputError("give either --out FILE or --interface IFACE");
  generate::Description traffic =
      generate::read_description(Node::parse(read_text_file(command.description), command.description));
  if (command.rate) traffic.rate = generate::read_rate(Node::parse(*command.rate, "--rate"));

  const InterruptGuard guard;
  const std::unique_ptr<FrameSink> sink = open_sink(command, traffic, console);
  const Duration start = steady_now();
  const generate::Totals totals = generate::play(traffic, *sink);
  sink->finish();
  if (command.out == "-") return 0;
  const std::string amount = fmt::format("{} frames, {} bytes", totals.frames, totals.bytes);
  console.print(command.out.empty() ? fmt::format("Sent {} in {}\n", amount, to_string(steady_now() - start))
                                    : fmt::format("Wrote {} to {}\n", amount, plain_text(command.out)));
  return 0;
}

}  // namespace mrcheck
