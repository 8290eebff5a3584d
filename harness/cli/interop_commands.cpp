#include <fmt/format.h>

#include <bit>
#include <filesystem>
#include <fstream>

#include "harness/cli/commands.h"
#include "harness/cli/result_output.h"
#include "harness/input/values.h"
#include "harness/run/verdicts.h"
#include "harness/tools/detect/preflight.h"
#include "harness/tools/interop/comparison.h"
#include "harness/tools/interop/direct_pairs.h"
#include "harness/tools/interop/fabric_pairs.h"
#include "harness/tools/interop/pairing.h"
#include "reports/causes/causes.h"
#include "reports/json/result_json.h"
#include "reports/text/wording.h"
#include "traffic/os/interrupt.h"

namespace mrcheck {
namespace {

interop::DirectSettings read_direct_settings(const InteropCommand& command) {
  const interop::DirectSettings settings{
      .time = read_duration(Node::parse(command.time, "--time")),
      .qps = command.qps,
      .message = static_cast<std::uint32_t>(read_size(Node::parse(command.message, "--message"), 1, 1 << 30)),
      .pmtu = command.pmtu};
  if (settings.time < 1ms || settings.time > 24h) throw InputError("--time: expected 1ms to 86400s");
  if (!std::has_single_bit(settings.pmtu)) throw InputError("--pmtu: expected 256, 512, 1024, 2048 or 4096");
  return settings;
}

std::unique_ptr<interop::LabFault> make_lab_fault(const InteropCommand& command) {
  if (!command.switch_file.empty())
    return interop::fault_by_switch(command.switch_file, command.down, command.throttled);
  return command.fault.empty() ? nullptr : interop::fault_by_commands(command.fault, command.repair);
}

std::string goodput_line(const TestResult& row) {
  const std::string line = joined(row.measurements, ", ", [](const Measurement& one) {
    return one.unit == "Gb/s" ? fmt::format("{} {} Gb/s", one.name, figure_text(one.value)) : "";
  });
  return line.empty() ? "" : fmt::format("{}: {}\n", row.id, line);
}

// Asks each adapter who its device is, and learns the device's readings.
void identify_devices(Result& begun, std::vector<DeviceFile>& devices) {
  InteropResult& matrix = begun.interop.emplace();
  for (DeviceFile& device : devices) {
    // Two veth devices would have the same default address. Unlike a NIC in a lab, they can be given any other.
    if (device.lab.adapter == "veth" && device.lab.named_addresses.empty())
      device.lab.device.ipv6.low += (matrix.devices.size() + 1) << 16;
    Result own;
    identify_and_preflight(device, own, begun.warnings);
    std::ranges::move(own.warnings, std::back_inserter(begun.warnings));
    for (const auto& [name, value] : own.setup) begun.setup.emplace_back(device.name + ": " + name, value);
    matrix.devices.push_back(*own.device);
  }
}

Result read_run_result(std::string path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) path += "/result.json";
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(path + ": cannot be read");
  if (std::error_code is_stream; std::filesystem::file_size(path, is_stream) > kMaxJsonBytes && !is_stream)
    throw InputError(fmt::format("{}: it is larger than {} MiB", path, kMaxJsonBytes >> 20));
  std::string text;
  for (std::string part(1 << 16, '\0'); file && text.size() <= kMaxJsonBytes; text.append(part, 0, file.gcount()))
    file.read(part.data(), static_cast<std::streamsize>(part.size()));
  try {
    Result result = parse_result(text);
    if (result.command != "run" || !result.device) throw InputError(path + ": it is not a result of 'run'");
    return result;
  } catch (const JsonError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

bool is_about_switch(const Result& result) {
  return !result.requirements.empty() && result.requirements.front().role == name_of(Role::kSwitch);
}

}  // namespace

int execute(const InteropCommand& command, Console& console) {
  if (command.duts.size() < 2) throw InputError("give two devices or more, each with its own --dut");
  const InterruptGuard guard;
  interop::DirectSettings direct = read_direct_settings(command);
  std::vector<DeviceFile> devices;
  for (const std::string& name : command.duts) {
    require_adapter(devices.emplace_back(load_device(name)));
    if (devices.back().kind() != DeviceKind::kEndpoint) throw InputError(name + ": a switch cannot be one of a pair");
  }
  OutputFolder folder({command.out, command.replace, command.taps, console.notice});
  std::unique_ptr<interop::LabFault> fault;
  unless_interrupted([&] { return make_lab_fault(command); }, fault);
  direct.fault = fault.get();
  Result result = begin_result("interop", console.command_line);
  result.seed = command.seed;
  const auto progress = [&](std::size_t done) {
    console.progress(done, devices.size() * (devices.size() - 1), "pairs");
  };
  if (command.direct) {
    result = interop::run_direct_pairs(std::move(result), devices, direct, progress);
    if (fault) {
      std::ranges::copy(fault->warnings, std::back_inserter(result.warnings));
      for (const std::string& left : fault->unmended) result.warnings.push_back("left to repair by hand: " + left);
    }
    interop::judge_taps(result, devices, command.taps);
  } else {
    identify_devices(result, devices);
    folder.begin_new_result();
    result = interop::run_fabric_pairs(std::move(result), devices, folder, progress);
  }
  for (TestResult& row : result.tests) row.again = console.again_line;
  result.causes = find_causes(result);
  for (CauseResult& cause : result.causes) cause.again = console.again_line;
  if (result.interrupted) console.print("Interrupted, so the matrix is not finished.\n");
  console.print(render_causes(result, console.style(), folder.path()));
  console.print(render_suspects(result));
  console.print(interop::render_matrix(*result.interop));
  for (const TestResult& row : result.tests) {
    if (command.direct) console.print(goodput_line(row));
  }
  for (const std::string& warning : result.warnings) console.print("warning: " + plain_text(warning) + "\n");
  console.print(fmt::format("pairs: {}\n", Tally(result.interop->cells).text()));
  folder.write_documents(result);
  print_report_path(folder, console);
  return exit_status(result);
}

int execute(const CompareCommand& command, Console& console) {
  const Result first = read_run_result(command.first);
  const Result second = read_run_result(command.second);
  const bool are_switches = is_about_switch(first);
  if (are_switches != is_about_switch(second)) throw InputError("one result is of a switch, and one of an endpoint");
  for (const auto& [path, result] : {std::pair{&command.first, &first}, {&command.second, &second}}) {
    if (result->partial) console.print(plain_text("warning: " + *path + " holds only part of the suite") + "\n");
  }
  Result prediction{.verdict = Verdict::kPass};
  if (!are_switches) {
    prediction.interop = interop::predict_matrix(first, second);
    interop::conclude_matrix(prediction);
    console.print("A prediction: these devices have not met.\n" + interop::render_matrix(*prediction.interop));
  }
  const DeviceResult& one = *first.device;
  const bool is_one_device = one.vendor == second.device->vendor && one.model == second.device->model &&
                             (!one.model.empty() || one.name == second.device->name);
  if (!is_one_device && !command.changes && !are_switches) return exit_status(prediction);

  const interop::VersionChanges changes = interop::changes_between(first, second);
  console.print(changes.lines.empty() ? "Nothing changed.\n" : "Changes from the first result to the second:\n");
  for (const std::string& line : changes.lines) console.print("  " + plain_text(line) + "\n");
  if (changes.has_regressed) return 1;
  return second.verdict == Verdict::kInconclusive ? kExitNoVerdict : 0;
}

}  // namespace mrcheck
