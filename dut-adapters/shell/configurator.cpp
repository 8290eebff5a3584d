#include "dut-adapters/shell/configurator.h"

#include <fmt/core.h>

#include <algorithm>

#include "dut-adapters/rig.h"
#include "traffic/ports/interrupt.h"
#include "traffic/ports/real_clock.h"

namespace mrcheck::shell {
namespace {

std::string without_line_end(std::string text) {
  while (text.ends_with('\n') || text.ends_with('\r')) text.pop_back();
  return text;
}

std::string in_words(const CommandTemplate& command, const Operation& operation) {
  return fmt::format("{}: `{}`", operation.name, without_line_end(command.fill(operation.values)));
}

}  // namespace

ProgramOutput Configurator::run(const CommandTemplate& command, const Operation& operation) {
  return terminal_.run(fmt::format("set -e\n{}\n{}", profile_.prelude, command.fill(operation.values)));
}

void Configurator::require(const CommandTemplate& command, const Operation& operation) {
  const ProgramOutput answer = run(command, operation);
  if (!answer.succeeded()) throw AdapterFault(fmt::format("{} {}", in_words(command, operation), answer.describe()));
}

void Configurator::await(const ProfileStep& step, const Operation& operation) {
  RealClock clock;
  for (Duration pause = 20ms; !run(step.check, operation).succeeded(); pause = std::min<Duration>(2 * pause, 1s)) {
    if (clock.real_now() > Time(profile_.check_time)) {
      throw AdapterFault(fmt::format("{} did not take effect within {}: `{}` still fails",
                                     in_words(step.action, operation), to_string(profile_.check_time),
                                     without_line_end(step.check.fill(operation.values))));
    }
    clock.run_until(clock.real_now() + pause, [] { return false; });
  }
}

void Configurator::apply(const ProfileStep& step, Operation operation) {
  if (run(step.check, operation).succeeded()) {
    done_.push_back({&step, std::move(operation), false});
    return;
  }
  if (!step.save.empty()) {
    const ProgramOutput saved = run(step.save, operation);
    if (!saved.succeeded()) throw AdapterFault(fmt::format("{} {}", in_words(step.save, operation), saved.describe()));
    operation.values["saved"] = {without_line_end(saved.output)};
  }
  // An action that is cut short may have worked. One that is refused may have met something that is not ours to undo.
  done_.push_back({&step, operation, true});
  const ProgramOutput answer = run(step.action, operation);
  if (!answer.succeeded()) {
    done_.back().is_ours = answer.timed_out;
    throw AdapterFault(fmt::format("{} {}", in_words(step.action, operation), answer.describe()));
  }
  await(step, operation);
}

void Configurator::configure() {
  for (const Operation& operation : operations_for(config_, interfaces_)) carry_out(operation);
}

void Configurator::carry_out(const Operation& operation) {
  for (const ProfileStep& step : profile_.operations.at(operation.name)) apply(step, operation);
}

bool Configurator::holds(const Operation& operation) {
  return std::ranges::all_of(profile_.operations.at(operation.name),
                             [&](const ProfileStep& step) { return run(step.check, operation).succeeded(); });
}

void Configurator::set_link(std::uint16_t port, bool up) {
  const Operation operation = link_operation(config_, interfaces_, port, up);
  const auto steps = profile_.operations.find(operation.name);
  if (steps == profile_.operations.end()) throw Unsupported("the profile has no " + operation.name);
  if (!up && std::ranges::count(down_, port) == 0) down_.push_back(port);
  for (const ProfileStep& step : steps->second) {
    require(step.action, operation);
    await(step, operation);
  }
  if (!up) return;
  for (const Done& done : done_) {
    const bool may_be_lost = profile_.link_down_forgets && std::ranges::count(done.operation.ports, port) > 0;
    if (!may_be_lost || run(done.step->check, done.operation).succeeded()) continue;
    require(done.step->action, done.operation);
    await(*done.step, done.operation);
  }
  std::erase(down_, port);
}

std::string Configurator::version() {
  if (profile_.version.empty()) return {};
  const ProgramOutput answer = terminal_.run(profile_.version);
  return answer.succeeded() ? without_line_end(answer.output.substr(0, answer.output.find('\n'))) : "";
}

std::vector<std::string> Configurator::restore() {
  const CleanupScope cleanup;
  std::vector<std::string> left;
  for (const std::uint16_t port : std::vector(down_)) {
    try {
      set_link(port, true);
    } catch (const std::runtime_error& error) {
      left.push_back(fmt::format("{} may still be down: {}", interfaces_[port], error.what()));
    }
  }
  // Once the switch is out of reach, each further try would only wait for its own time-out.
  bool is_reachable = true;
  for (; !done_.empty(); done_.pop_back()) {
    const auto& [step, operation, is_ours] = done_.back();
    if (!is_ours) continue;
    std::string trouble = "was not run";
    try {
      if (is_reachable) {
        const ProgramOutput answer = run(step->undo, operation);
        if (answer.succeeded()) continue;
        trouble = answer.describe();
      }
    } catch (const AdapterFault& fault) {
      is_reachable = false;
      trouble = fmt::format("was not run: {}", fault.what());
    }
    left.push_back(fmt::format("{} {}", in_words(step->undo, operation), trouble));
  }
  return left;
}

std::string configuration_script(const Profile& profile, const SwitchConfig& config,
                                 const std::vector<std::string>& interfaces) {
  std::string script = without_line_end("set -e\n" + profile.prelude) + "\n";
  for (const Operation& operation : operations_for(config, interfaces)) {
    for (const ProfileStep& step : profile.operations.at(operation.name)) {
      script += without_line_end(step.action.fill(operation.values)) + "\n";
    }
  }
  return script;
}

}  // namespace mrcheck::shell
