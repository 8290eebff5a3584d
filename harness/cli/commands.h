// Each command is a struct of its arguments, which command_line.cpp fills in and describes, and an overload of
// execute(), which returns the exit status or throws InputError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/console.h"

namespace mrcheck {

struct TestFile;

inline constexpr int kExitWrongUsage = 2;
inline constexpr int kExitNoVerdict = 3;

inline constexpr const char* kDefaultOutput = "mrcheck-out";

struct RunCommand {
  std::string dut = "reference";
  std::vector<std::string> select;
  std::vector<std::string> tests;
  std::uint64_t seed = 1;
  std::string out = kDefaultOutput;
  bool replace = false;
  std::size_t jobs = 0;
  bool strict = false;
  bool certify = false;
  std::optional<std::string> waivers;
  std::optional<std::string> shard;
  bool resume = false;
  bool waves = false;
  std::optional<std::string> budget;
  // These make it a soak.
  std::optional<std::uint64_t> repeat;
  std::optional<std::string> time;
  std::optional<std::uint64_t> keep;
};

struct SelftestCommand {
  std::vector<std::string> select;
  std::vector<std::string> tests;
  std::optional<std::size_t> combinations;
  std::size_t mutants = 0;  // 0: try the defects and variants
  std::uint64_t goal = 95;
  bool quick = false;
  bool only_inline = false;
  std::uint64_t seed = 1;
  std::string out = kDefaultOutput;
  bool replace = false;
  std::size_t jobs = 0;
};

struct ExploreCommand {
  std::vector<std::string> duts;
  bool variants = false;
  bool unsteered = false;
  std::uint64_t seed = 1;
  std::uint64_t count = 1000;
  std::optional<std::string> time;
  std::optional<std::uint64_t> only;
  std::string out = kDefaultOutput;
  bool replace = false;
  std::size_t jobs = 0;
};

struct DetectCommand {
  std::string dut;
  std::string out;  // empty: standard output
};

struct AnalyzeCommand {
  std::vector<std::string> captures;
  std::string live;  // an interface, in place of captures
  std::optional<std::string> time;
  std::optional<std::uint64_t> count;
  std::optional<std::string> port_kind;
  std::string at;
  std::string dut;
  std::optional<std::uint16_t> udp_port;
  std::string out = kDefaultOutput;
  bool replace = false;
  std::size_t jobs = 0;
  bool strict = false;
  bool digest = false;
};

struct DecodeCommand {
  std::string capture;
  std::string dut;
  std::optional<std::uint16_t> udp_port;
  bool json = false;
};

struct GenerateCommand {
  std::string description;
  std::string out;
  std::vector<std::string> interfaces;
  std::optional<std::string> rate;
  std::optional<std::string> port_kind;
};

struct ReportCommand {
  std::string folder;
  bool plan = false;
  bool html = false;
  bool pdf = false;
  std::vector<std::string> select;
  std::vector<std::string> tests;
  std::string out;  // empty: standard output or, for a PDF, a file in the folder
};

struct ListCommand {
  std::string what = "tests";
  std::vector<std::string> select;
  std::vector<std::string> tests;
};

struct ExplainCommand {
  std::string name;
  std::vector<std::string> tests;
};

struct DoctorCommand {
  std::string dut;
};

struct InitCommand {
  std::string kind = "nic";  // nic, switch or software
  std::string out;           // empty: standard output
};

struct SwitchConfigCommand {
  std::string dut = "reference-switch";
  bool commands = false;
  std::string otg;  // a case under load
};

struct InteropCommand {
  std::vector<std::string> duts;
  std::uint64_t seed = 1;
  std::string out = kDefaultOutput;
  bool replace = false;
  bool direct = false;
  // The rest are for `direct`.
  std::string time = "10s";
  std::size_t qps = 16;
  std::string message = "1MiB";
  std::uint32_t pmtu = 4096;
  std::vector<std::string> taps;
  std::string switch_file;
  std::vector<std::string> down;
  std::vector<std::string> throttled;
  std::string fault;
  std::string repair;
};

struct CompareCommand {
  std::string first;
  std::string second;
  bool changes = false;
};

struct VerifyCommand {
  std::string folder;  // or a bundle
  std::optional<std::string> key;
  std::vector<std::string> captures;
};

struct SignCommand {
  std::string folder;
  std::string key;
};

struct BundleCommand {
  std::string folder;
  std::optional<std::string> out;
};

struct MergeCommand {
  std::vector<std::string> folders;
  std::string out = kDefaultOutput;
  bool replace = false;
  std::optional<std::string> waivers;
  bool certify = false;
};

struct ServeCommand {
  std::string dut = "reference";
};

int execute(const RunCommand& command, Console& console);
// Runs tests that the caller has made. The caller also handles Ctrl-C.
int execute(const RunCommand& command, const std::vector<TestFile>& suite, Console& console);
int execute(const SelftestCommand& command, Console& console);
int test_with_mutants(const SelftestCommand& command, Console& console);
int execute(const ExploreCommand& command, Console& console);
int execute(const DetectCommand& command, Console& console);
int execute(const AnalyzeCommand& command, Console& console);
int execute(const DecodeCommand& command, Console& console);
int execute(const GenerateCommand& command, Console& console);
int execute(const ReportCommand& command, Console& console);
int execute(const ListCommand& command, Console& console);
int execute(const ExplainCommand& command, Console& console);
int execute(const DoctorCommand& command, Console& console);
int execute(const InitCommand& command, Console& console);
int execute(const SwitchConfigCommand& command, Console& console);
int execute(const InteropCommand& command, Console& console);
int execute(const CompareCommand& command, Console& console);
int execute(const VerifyCommand& command, Console& console);
int execute(const SignCommand& command, Console& console);
int execute(const BundleCommand& command, Console& console);
int execute(const MergeCommand& command, Console& console);
int execute(const ServeCommand& command, Console& console);

// Parses the arguments, which come without the program's name, and runs the command.
int run_program(const std::vector<std::string>& arguments, Console& console);

}  // namespace mrcheck
