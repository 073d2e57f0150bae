#include "service/workbench/replay/inputs.hpp"

#include <istream>
#include <queue>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/log.hpp"
#include "service/workbench/replay/message_line.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t longest_line_bytes = 4 << 20;
constexpr std::chrono::days longest_gap{400};  // Each two minutes of it cost a sample, so a mistyped year would hang.

Result<> replay_line(const ReplaySetup& setup, std::unique_ptr<VirtualDaemon>& daemon, std::string_view text,
                     std::ostream& out) {
  auto line = PONDWATCH_TRY(parse_message_line(text));
  if (!daemon) daemon = PONDWATCH_TRY(VirtualDaemon::start(setup, line.time, out));
  if (line.time < daemon->now()) {
    return bad_input("the time goes back from {} to {}; sort the lines by it", rfc3339(daemon->now()),
                     rfc3339(line.time));
  }
  if (line.time - daemon->now() > longest_gap) {
    return bad_input("the time jumps from {} to {}, which is over {} days", rfc3339(daemon->now()), rfc3339(line.time),
                     longest_gap.count());
  }
  daemon->run_until(line.time);
  if (line.topic) {
    daemon->receive(std::move(*line.topic), std::move(line.payload), line.retained);
  } else {
    out << text << std::endl;
  }
  return {};
}

}  // namespace

Result<> replay_messages(const ReplaySetup& setup, std::istream& in, std::string_view source, std::ostream& out) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::unique_ptr<VirtualDaemon> daemon;
  std::string buffer(longest_line_bytes + 1, '\0');
  for (std::int64_t number = 1; out && in.peek() != std::istream::traits_type::eof(); ++number) {
    if (!in.getline(buffer.data(), std::ssize(buffer))) {
      return bad_input("{}: line {}: longer than {} MB", source, number, longest_line_bytes >> 20);
    }
    const auto length = static_cast<std::size_t>(in.gcount()) - (in.eof() ? 0 : 1);  // Without the line break.
    auto text = trim(std::string_view(buffer.data(), length));
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (text.empty()) continue;
    if (const auto replayed = replay_line(setup, daemon, text, out); !replayed) {
      return fail(replayed.error().during(fmt::format("{}: line {}", source, number)));
    }
  }
  if (in.bad()) return bad_input("cannot read {}", source);
  if (daemon) return daemon->stop();
  log::warning("{} has no lines to replay", source);
  return {};
}

Result<> replay_logs(const ReplaySetup& setup, std::span<const std::vector<TimedValues>> logs, std::ostream& out) {
  using Row = std::tuple<Time, std::size_t, std::size_t>;  // Its time, its log and its place there.
  std::priority_queue<Row, std::vector<Row>, std::greater<>> upcoming;
  for (std::size_t log = 0; log < logs.size(); ++log) {
    if (!logs[log].empty()) upcoming.push({logs[log].front().time, log, 0});
  }
  if (upcoming.empty()) return {};

  const auto& farm = setup.config->farm;
  const auto daemon = PONDWATCH_TRY(VirtualDaemon::start(setup, std::get<Time>(upcoming.top()), out));
  auto next_expected = Time::max();
  while (!upcoming.empty() && out) {
    const auto [time, log, index] = upcoming.top();
    upcoming.pop();
    const auto& rows = logs[log];
    daemon->run_until(time);
    daemon->receive(pond_topic(farm.id, farm.ponds()[log].id, Channel::telemetry),
                    encode(Reading{.time = time, .sensor = "log", .values = rows[index].values}));
    if (index + 1 < rows.size()) upcoming.push({rows[index + 1].time, log, index + 1});
    next_expected = index == 0 ? Time::max() : time + (time - rows[index - 1].time);
  }
  // The last sample is shown only if the log would have added nothing to it, so that a longer log starts the same.
  if (const auto end = sample_end(daemon->now()); next_expected >= end) daemon->run_until(end);
  return daemon->stop();
}

}  // namespace pondwatch
