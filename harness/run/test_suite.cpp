#include "harness/run/test_suite.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "harness/input/values.h"
#include "harness/run/parallel.h"

namespace mrcheck {
namespace {

void add_steps(TestCase& test, const UnreadSteps& unread) {
  if (!unread.steps) return;
  if (test.kind() == DeviceKind::kSwitch) {
    switches::Needs needs;
    test.switch_steps = read_steps(*unread.steps, switches::switch_steps(), needs);
    test.needs.insert(test.needs.begin(), needs.begin(), needs.end());
    return;
  }
  StepContext context{test.setup, test.requirements};
  if (unread.faults) test.steps.push_back({unread.faults->place(), read_faults(*unread.faults, context)});
  for (const Node& step : step_list(*unread.steps)) test.steps.push_back(read_step(step, context));
  test.effects = std::move(context.effects);
  test.preparations = std::move(context.preparations);
  for (const Capability need : context.needs) {
    if (std::ranges::count(test.needs, need) == 0) test.needs.push_back(need);
  }
}

bool matches(const std::string& pattern, const TestFile& test) {
  return std::ranges::any_of(test.cases, [&](const TestCase& one) { return selects(pattern, test.id, one.number); });
}

}  // namespace

TestFile read_test(const std::string& id, const std::string& path, const std::string& text) {
  TestFile file{{id, path, text}};
  read_cases(file, [&](CaseDescription description, const UnreadSteps& unread) {
    add_steps(file.cases.emplace_back(TestCase{std::move(description)}), unread);
    file.cases.back().parts = parts_used(file.cases.back(), unread);
  });
  return file;
}

std::optional<std::string> prepare(const TestCase& test) {
  for (const Preparation& preparation : test.preparations) {
    if (auto lacking = preparation()) return lacking;
  }
  return std::nullopt;
}

Suite built_in_suite() { return load_suite({}); }

Suite load_suite(const std::vector<std::string>& paths) {
  const std::vector<TestSource> sources = find_tests(paths);
  Suite suite(sources.size());
  const auto read = [&](std::size_t i) { suite[i] = read_test(sources[i].id, sources[i].path, sources[i].text); };
  // A user's files are read in turn, so that the first mistake is the one that is reported.
  for_each_in_parallel(sources.size(), paths.empty() ? 0 : 1, read, [](std::size_t) {});
  return suite;
}

bool selects(const std::string& pattern, const std::string& id, std::size_t number) {
  const auto matches_id = [&](const std::string& glob) { return fnmatch(glob.c_str(), id.c_str(), 0) == 0; };
  const std::string suffix = fmt::format(".{}", number);
  return matches_id(pattern) ||
         (pattern.ends_with(suffix) && matches_id(pattern.substr(0, pattern.size() - suffix.size())));
}

std::vector<const TestCase*> select_cases(const Suite& suite, const std::vector<std::string>& patterns,
                                          std::optional<DeviceKind> kind) {
  const auto suits = [&](const TestFile& test) { return !kind || test.cases.front().kind() == kind; };
  for (const std::string& pattern : patterns) {
    const auto is_matched = [&](const TestFile& test) { return matches(pattern, test); };
    if (std::ranges::any_of(suite, [&](const TestFile& test) { return suits(test) && is_matched(test); })) continue;
    if (std::ranges::any_of(suite, is_matched)) {
      throw InputError(fmt::format("--select '{}' matches only tests of {}", pattern,
                                   kind == DeviceKind::kSwitch
                                       ? "an endpoint, and the device is a switch"
                                       : "a switch; name one with --dut, such as reference-switch"));
    }
    const std::string folder = pattern.ends_with('/') ? pattern : pattern + "/";
    const bool is_folder =
        std::ranges::any_of(suite, [&](const TestFile& test) { return test.id.starts_with(folder); });
    const Keys ids = names_in(suite, &TestSource::id);
    throw InputError(fmt::format("--select '{}' matches no test{}", pattern,
                                 is_folder ? fmt::format("; did you mean '{}*'?", folder) : suggestion(pattern, ids)));
  }
  std::vector<const TestCase*> cases;
  for (const TestFile& test : suite) {
    for (const TestCase& one : test.cases) {
      const auto is_selected = [&](const std::string& pattern) { return selects(pattern, test.id, one.number); };
      if (suits(test) && (patterns.empty() || std::ranges::any_of(patterns, is_selected))) cases.push_back(&one);
    }
  }
  return cases;
}

}  // namespace mrcheck
