#include "harness/cli/command_line.h"

#include <algorithm>
#include <memory>
#include <type_traits>

#include "harness/cli/commands.h"
#include "harness/input/input_error.h"
#include "harness/input/values.h"
#include "harness/input/version.h"
#include "harness/run/command_text.h"
#include "traffic/capture/reader.h"
#include "traffic/os/interrupt.h"
#include "traffic/ports/packet_interface.h"

namespace mrcheck {
namespace {

constexpr std::int64_t kMaxJobs = 256;

// CLI11 alone would read 010 as octal and wrap -1 round.
CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  return {[=](std::string& text) -> std::string {
            const auto value = parse_integer(text);
            if (!value || *value < least || *value > most) {
              return "'" + text + "' is not a whole number from " + std::to_string(least) + " to " +
                     std::to_string(most);
            }
            text = std::to_string(*value);
            return {};
          },
          ""};
}

// Declares the arguments of one command. Each call gives CLI11's option, so that conditions can be added to it.
class Arguments {
 public:
  explicit Arguments(CLI::App& parser) : parser_(parser) {}

  CLI::Option* flag(const char* name, bool& target, const char* help) { return parser_.add_flag(name, target, help); }
  // A flag that asks for what happens anyway.
  CLI::Option* flag(const char* name, const char* help) { return parser_.add_flag(name)->description(help); }

  // A name without dashes is a positional argument. The target's value is shown as the default, unless it is 0 or "".
  template <class Target>
  CLI::Option* value(const char* name, const char* type, Target& target, const char* help) {
    CLI::Option* option = parser_.add_option(name, target, help)->type_name(type);
    if constexpr (std::is_integral_v<Target> || std::is_same_v<Target, std::string>) {
      if (target != Target{}) option->capture_default_str();
    }
    // A repeated option takes one value each time, so that it leaves the positional arguments alone.
    return option->get_positional() ? option : option->allow_extra_args(false);
  }

  template <class Target>
  CLI::Option* number(const char* name, Target& target, std::int64_t least, std::int64_t most, const char* help) {
    return value(name, "N", target, help)->transform(whole_number(least, most));
  }

  // The rest are the options that several commands share.
  CLI::Option* dut(std::string& dut) {
    return value("--dut", "NAME|FILE", dut, "Use this device file, or a built-in device such as reference.");
  }
  CLI::Option* select(std::vector<std::string>& patterns) {
    return value("--select", "GLOB", patterns, "Take only the tests whose id matches. A * also matches a slash.");
  }
  CLI::Option* tests(std::vector<std::string>& paths) {
    return value("--tests", "PATH", paths, "Use this test file or folder instead of the built-in tests.");
  }
  CLI::Option* waivers(std::optional<std::string>& path) {
    return value("--waivers", "FILE", path, "Do not let the known failures in this file change the exit status.");
  }
  void seed(std::uint64_t& seed) {
    number("--seed", seed, 0, INT64_MAX, "Base all random choices on this number. The same seed gives the same run.");
  }
  void jobs(std::size_t& jobs) { number("--jobs", jobs, 1, kMaxJobs, "Use at most this many threads."); }
  void strict(bool& strict) { flag("--strict", strict, "Treat every warning about a requirement as a failure."); }
  void udp_port(std::optional<std::uint16_t>& port) {
    number("--udp-port", port, 1, UINT16_MAX, "Look for MRC on this UDP port instead of 4791 and 4971.");
  }
  CLI::Option* port_kind(std::optional<std::string>& kind, const char* help) {
    return value("--port-kind", "KIND", kind, help)->transform(CLI::IsMember({"pcap", "af-xdp"}, CLI::ignore_case));
  }
  // The last --out counts, so that one can be added to an `again:` line. Gives --replace.
  template <class Command>
  CLI::Option* output(Command& command) {
    value("--out", "DIR", command.out, "Write the result to this folder.")->take_last();
    return flag("--replace", command.replace, "Delete an earlier result in that folder instead of moving it aside.");
  }

 private:
  CLI::App& parser_;
};

// What a command's exit statuses mean. Null is for a status that it never gives. Status 2 is the same for all.
struct ExitStatuses {
  const char* zero = "The command has done its work.";
  const char* one = nullptr;
  const char* three = nullptr;

  std::map<int, std::string> list() const {
    std::map<int, std::string> all{{0, zero}, {2, "The command line is wrong, or an input or output cannot be used."}};
    if (one != nullptr) all[1] = one;
    if (three != nullptr) all[3] = three;
    return all;
  }

  std::string footer() const {
    std::string text = "Exit status:";
    for (const auto& [status, meaning] : list()) text += "\n  " + std::to_string(status) + "  " + meaning;
    return text;
  }
};

constexpr ExitStatuses kUsualStatuses{"Nothing failed.", "A requirement failed.",
                                      "Nothing failed, but there is no verdict."};
constexpr ExitStatuses kRunStatuses{
    "Nothing failed, or every failure has a waiver.", "A requirement failed.",
    "Nothing failed, but a test was inconclusive, no test ran, the run is unfinished, or --certify was not met."};
constexpr ExitStatuses kInterruptibleStatuses{.three = "The command was interrupted."};

// Adds a command to the parser. Gives the means to declare its arguments, and the struct that they are read into.
template <class Command>
std::pair<Arguments, Command&> define(CommandLine& line, const char* name, const char* help,
                                      const ExitStatuses& statuses = {}) {
  const auto command = std::make_shared<Command>();
  const auto run = [command](Console& console) { return execute(*command, console); };
  CLI::App* parser = line.app.add_subcommand(name, help)->footer(statuses.footer());
  parser->callback([&line, run] { line.chosen = run; });
  line.exit_statuses[name] = statuses.list();
  return {Arguments(*parser), *command};
}

void add_run(CommandLine& line) {
  auto [add, command] = define<RunCommand>(line, "run", "Test a device and write a report.", kRunStatuses);
  add.dut(command.dut);
  CLI::Option* select = add.select(command.select);
  CLI::Option* tests = add.tests(command.tests);
  add.seed(command.seed);
  CLI::Option* replace = add.output(command);
  add.jobs(command.jobs);
  add.strict(command.strict);
  CLI::Option* waivers = add.waivers(command.waivers);
  CLI::Option* shard = add.value("--shard", "I/N", command.shard, "Split the tests into N parts, and run only part I.");
  CLI::Option* budget = add.value("--budget", "TIME,SIZE", command.budget,
                                  "Skip the cases that need more simulated time or bytes than this, such as 2ms,1MiB. "
                                  "With total=, as in total=20MiB, the limit is for the whole run, and the cases that "
                                  "cover most for their cost are kept.");
  CLI::Option* repeat =
      add.number("--repeat", command.repeat, 1, INT64_MAX,
                 "Soak: run the tests this many times, each time with a new seed, and give each case's failure rate.")
          ->excludes(shard);
  CLI::Option* time =
      add.value("--time", "TIME", command.time, "Soak: repeat the tests for this long, such as 8h.")->excludes(shard);
  add.number("--keep", command.keep, 1, 1000,
             "In a soak, keep this many failed runs for each case and requirement. The default is 3.");
  CLI::Option* resume = add.flag("--resume", command.resume, "Continue the interrupted run in the --out folder.")
                            ->excludes(replace, repeat, time);
  add.flag("--waves", command.waves, "Have a simulator record each case, and keep the waveform beside the capture.")
      ->excludes(resume, shard, repeat, time);
  add.flag("--certify", command.certify,
           "Run all tests. Pass only if every must is tested and every deviation has a reason.")
      ->excludes(select, tests, waivers, budget, shard);
}

void add_init(CommandLine& line) {
  auto [add, command] = define<InitCommand>(line, "init", "Write a device file with comments, for you to edit.");
  add.value("kind", "KIND", command.kind, "Say what kind of device the file is for.")
      ->transform(CLI::IsMember({"nic", "switch", "software"}, CLI::ignore_case));
  add.value("--out", "FILE", command.out, "Write to this new file instead of standard output.");
}

void add_doctor(CommandLine& line) {
  auto [add, command] =
      define<DoctorCommand>(line, "doctor", "Check the set-up of a lab, and say how to fix each problem.",
                            {"No problem was found.", "A problem was found."});
  add.dut(command.dut)->required();
}

void add_selftest(CommandLine& line) {
  auto [add, command] = define<SelftestCommand>(
      line, "selftest", "Check that the tests catch every built-in defect and pass every legal variant.",
      {"Every defect was caught, and every legal device passed. With --mutants, the goal was met.",
       "A defect was missed, a legal device did not pass, the tester broke a rule, or too few mutants were caught.",
       "The command was interrupted."});
  add.value("--select", "GLOB", command.select, "Try only the defects, variants or mutants whose name matches.");
  CLI::Option* combinations =
      add.number("--combinations", command.combinations, 0, 100'000,
                 "Try this many random combinations of variants. The default is 4, or 0 with --select.");
  CLI::Option* mutants = add.number("--mutants", command.mutants, 1, 20'000,
                                    "Try this many faults that are made from the seed, and no defects or variants.");
  mutants->excludes(combinations);
  add.number("--goal", command.goal, 0, 100, "Fail if less than this percentage of the mutants is caught.")
      ->needs(mutants);
  add.flag("--quick", command.quick,
           "Give each legal device only a sample of the cases, and the mutants no long case or scenario.");
  add.flag("--inline", command.only_inline, "Try the defects and variants only on the in-line bench.");
  add.tests(command.tests);
  add.seed(command.seed);
  add.output(command);
  add.jobs(command.jobs);
}

void add_explore(CommandLine& line) {
  auto [add, command] = define<ExploreCommand>(
      line, "explore", "Run random schedules of traffic and faults, and reduce each failure to a small test.",
      {"Nothing failed.", "A schedule broke a must.",
       "Nothing failed, but a schedule gave no verdict, none ran, or the command was interrupted."});
  add.value("--dut", "NAME|FILE", command.duts,
            "Use this device instead of the reference. Several devices take turns.");
  add.flag("--variants", command.variants, "Also use the reference device and all its legal variants.");
  add.seed(command.seed);
  CLI::Option* count = add.number("--count", command.count, 1, INT64_MAX, "Run this many schedules.");
  add.value("--time", "TIME", command.time, "Run for this long, such as 30s.")->excludes(count);
  add.number("--only", command.only, 1, INT64_MAX, "Run only the schedule with this number, and write it as a test.");
  add.flag("--unsteered", command.unsteered, "Do not aim the schedules at the holes in coverage.");
  add.output(command);
  add.jobs(command.jobs);
}

void add_interop(CommandLine& line) {
  auto [add, command] =
      define<InteropCommand>(line, "interop", "Run each device against each other device, and show which pairs work.",
                             {"No pair failed.", "A pair failed.", "No pair failed, but a pair has no verdict."});
  add.value("--dut", "NAME|FILE", command.duts, "Add this device. Give at least two.")->required();
  add.seed(command.seed);
  add.output(command);
  CLI::Option* direct =
      add.flag("--direct", command.direct, "Use the lab's own network, without the tester in the path.");
  add.value("--time", "TIME", command.time, "Let each pair send for this long.")->needs(direct);
  add.number("--qps", command.qps, 1, 4096, "Send on this many QPs at once.")->needs(direct);
  add.value("--message", "SIZE", command.message, "Make each write this long.")->needs(direct);
  add.number("--pmtu", command.pmtu, 256, 4096, "Use this path MTU.")->needs(direct);
  add.value("--tap", "FILE", command.taps, "Check this capture of the traffic after the run.")->needs(direct);
  CLI::Option* fault =
      add.value("--fault", "COMMAND", command.fault, "Run this after a third of the time, to break the network.");
  CLI::Option* repair =
      add.value("--repair", "COMMAND", command.repair, "Run this after two thirds of the time, to repair it.");
  fault->needs(direct, repair);
  repair->needs(direct, fault);
  CLI::Option* leaf =
      add.value("--switch", "FILE", command.switch_file, "Make the fault on the switch in this device file.");
  leaf->needs(direct)->excludes(fault);
  add.value("--down", "PORT", command.down, "Take this switch port down for the middle third of the time.")
      ->needs(leaf);
  add.value("--throttle", "PORT", command.throttled, "Slow this switch port for the middle third of the time.")
      ->needs(leaf);
}

void add_compare(CommandLine& line) {
  auto [add, command] = define<CompareCommand>(
      line, "compare", "Predict from two results whether the devices work together, or list what changed.",
      {"No pair is expected to fail. If changes are listed: nothing new fails.",
       "A pair is expected to fail. If changes are listed: something fails that did not fail before.",
       "A pair has no verdict. If changes are listed: the second result has no verdict."});
  add.value("first", "FILE", command.first, "This is the result.json of a run, or its folder.")->required();
  add.value("second", "FILE", command.second, "This is the other result. For one device, give the later one.")
      ->required();
  add.flag("--changes", command.changes, "List what changed, even if the vendor or the model differs.");
}

void add_detect(CommandLine& line) {
  auto [add, command] = define<DetectCommand>(
      line, "detect", "Find the capabilities and readings of a device, and complete its device file.",
      {.three = "The device sent no MRC frame, or the command was interrupted."});
  add.value("--dut", "FILE", command.dut, "Reach the device as this device file says.")->required();
  add.value("--out", "FILE", command.out, "Write the completed file here instead of to standard output.");
}

void add_switch_config(CommandLine& line) {
  auto [add, command] =
      define<SwitchConfigCommand>(line, "switch-config", "Print the switch configuration that the tests need.");
  add.dut(command.dut);
  add.flag("--commands", command.commands, "Print the commands of the switch's profile, but do not run them.");
  add.value("--otg", "TEST", command.otg,
            "Print the flows of this test under load as an Open Traffic Generator configuration.");
}

void add_analyze(CommandLine& line) {
  auto [add, command] = define<AnalyzeCommand>(
      line, "analyze", "Check captured traffic against the specification.",
      {.zero = "Nothing failed.",
       .one = "A requirement failed.",
       .three = "Nothing failed, but the capture is not enough for a pass. The output says why."});
  add.value("capture", "FILE", command.captures,
            "Read these pcap or pcapng files, merged by time. Use - for standard input.");
  CLI::Option* live = add.value("--live", "IFACE", command.live, "Capture on this interface instead, until Ctrl-C.");
  add.value("--time", "TIME", command.time, "Stop capturing after this long, such as 30s.")->needs(live);
  add.number("--count", command.count, 1, INT64_MAX, "Stop capturing after this many frames.")->needs(live);
  add.port_kind(command.port_kind, "Capture through this kind of port. The default is pcap.")->needs(live);
  add.udp_port(command.udp_port);
  add.value("--at", "ROLE", command.at, "State that the capture holds every frame to and from the device in this role.")
      ->transform(CLI::IsMember({"requester", "responder", "switch"}, CLI::ignore_case));
  add.dut(command.dut);
  add.output(command);
  add.jobs(command.jobs);
  add.flag("--digest", command.digest, "Record the SHA-256 of large captures too. This reads them twice.");
  add.strict(command.strict);
}

void add_decode(CommandLine& line) {
  auto [add, command] = define<DecodeCommand>(line, "decode", "Print the frames of a capture.");
  add.value("capture", "FILE", command.capture, "Read this pcap or pcapng file. Use - for standard input.")->required();
  add.flag("--json", command.json, "Print each frame as one JSON object with all its fields.");
  add.udp_port(command.udp_port);
  add.dut(command.dut);
}

void add_generate(CommandLine& line) {
  auto [add, command] =
      define<GenerateCommand>(line, "generate", "Write MRC traffic to a file, or send it.", kInterruptibleStatuses);
  add.value("description", "FILE", command.description, "This YAML file describes the traffic.")->required();
  add.value("--out", "FILE", command.out, "Write to this .pcap or .pcapng file. Use - for standard output.");
  CLI::Option* interface =
      add.value("--interface", "IFACE", command.interfaces, "Send on this interface instead. Give one for each plane.");
  add.value("--rate", "RATE", command.rate, "Send at this rate, such as 10Gbps, 100kpps or max.");
  add.port_kind(command.port_kind,
                "Send through this kind of port. The default is pcap, but the rate max prefers af-xdp.")
      ->needs(interface);
}

void add_verify(CommandLine& line) {
  auto [add, command] =
      define<VerifyCommand>(line, "verify", "Check that a result is unchanged and follows from its evidence.",
                            {"The result is confirmed. This does not mean that the device passed.",
                             "There is a mismatch, or a file is missing or damaged.",
                             "There is no mismatch, but a part of the result could not be confirmed."});
  add.value("folder", "DIR", command.folder, "Check this output folder or bundle.")->required();
  add.value("--key", "FILE", command.key, "Require a signature that matches this Ed25519 public key.");
  add.value("--capture", "FILE", command.captures, "Use this file as an input of an analysis whose folder lacks it.");
}

void add_sign(CommandLine& line) {
  auto [add, command] = define<SignCommand>(line, "sign", "Sign the list of a result's files.");
  add.value("folder", "DIR", command.folder, "Sign this output folder.")->required();
  add.value("--key", "FILE", command.key, "Sign with this Ed25519 private key, in PEM format.")->required();
}

void add_bundle(CommandLine& line) {
  auto [add, command] = define<BundleCommand>(line, "bundle", "Pack a result into one zip archive.");
  add.value("folder", "DIR", command.folder, "Pack this output folder.")->required();
  add.value("--out", "FILE", command.out, "Write this archive. The default is the folder's name with .zip added.");
}

void add_merge(CommandLine& line) {
  auto [add, command] =
      define<MergeCommand>(line, "merge", "Join the parts of a run that was split with --shard.", kRunStatuses);
  add.value("folder", "DIR", command.folders, "These are the output folders of the parts.")->required();
  add.output(command);
  CLI::Option* waivers = add.waivers(command.waivers);
  add.flag("--certify", command.certify, "Pass only if every must is tested and every deviation has a reason.")
      ->excludes(waivers);
}

void add_report(CommandLine& line) {
  auto [add, command] = define<ReportCommand>(
      line, "report", "Write a result or the test plan as Markdown, HTML or PDF.", kInterruptibleStatuses);
  add.value("folder", "DIR", command.folder, "Read the result in this output folder.");
  CLI::Option* plan =
      add.flag("--plan", command.plan, "Write the test plan. With DIR, it has only the tests that were run.");
  CLI::Option* markdown =
      add.flag("--markdown", "Write Markdown, which is the default. For a result, this is a summary.");
  CLI::Option* html = add.flag("--html", command.html, "Write one HTML page.")->excludes(markdown);
  add.flag("--pdf", command.pdf, "Write DIR/report.pdf or DIR/test-plan.pdf. This needs Chromium.")
      ->excludes(markdown, html);
  add.select(command.select)->needs(plan);
  add.tests(command.tests)->needs(plan);
  add.value("--out", "FILE", command.out, "Write to this file instead.");
}

void add_list(CommandLine& line) {
  auto [add, command] = define<ListCommand>(line, "list", "List the tests, the requirements or other built-in data.");
  add.value("what", "KIND", command.what, "Say what to list.")
      ->check(CLI::IsMember({"tests", "costs", "steps", "requirements", "capabilities", "readings", "defects",
                             "variants", "topologies", "schema"}));
  add.select(command.select);
  add.tests(command.tests);
}

void add_explain(CommandLine& line) {
  auto [add, command] =
      define<ExplainCommand>(line, "explain", "Describe one requirement, test, reading or other listed item.");
  add.value("name", "ID", command.name, "This is its id, such as SACK-12 or reordering/hole-then-fill.")->required();
  add.tests(command.tests);
}

void add_serve(CommandLine& line) {
  auto [add, command] = define<ServeCommand>(
      line, "serve", "Run the reference device as a lock-step adapter on standard input and output.");
  add.dut(command.dut);
}

void check_command_name(const CLI::App& app, const std::string& word) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return;
  throw InputError("unknown command '" + word + "'" + suggestion(word, names));
}

}  // namespace

CommandLine::CommandLine() {
  app.set_version_flag("--version", "mrcheck " + std::string(kVersion), "Print the version.");
  app.set_help_flag("-h,--help", "Print this help.");
  app.footer(kUsualStatuses.footer());
  app.require_subcommand(1);
  for (const auto add_command :
       {add_run,    add_init,          add_doctor,  add_selftest, add_explore,  add_interop, add_compare,
        add_detect, add_switch_config, add_analyze, add_decode,   add_generate, add_verify,  add_sign,
        add_bundle, add_merge,         add_report,  add_list,     add_explain,  add_serve})
    add_command(*this);
}

int run_program(const std::vector<std::string>& arguments, Console& console) {
  console.command_line = stored_command_line(arguments);
  console.again_line = again_command_line(arguments);
  CommandLine line;
  CLI::App& app = line.app;
  try {
    if (arguments.empty()) {
      console.print(app.help());
      return kExitWrongUsage;
    }
    check_command_name(app, arguments.front());
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    return line.chosen(console);
  } catch (const CLI::CallForHelp&) {
    console.print(app.help());
    return 0;
  } catch (const CLI::CallForVersion& version) {
    console.print(std::string(version.what()) + "\n");
    return 0;
  } catch (const CLI::ParseError& error) {
    console.print_error(std::string(error.what()) + "; see --help");
  } catch (const InputError& error) {
    console.print_error(error.what());
  } catch (const PortError& error) {
    console.print_error(error.what());
  } catch (const CaptureError& error) {
    console.print_error(error.what());
  } catch (const FileError& error) {
    console.print_error(error.what());
  } catch (const Interrupted&) {
    console.print_error("interrupted");
    return kExitNoVerdict;
  }
  return kExitWrongUsage;
}

}  // namespace mrcheck
