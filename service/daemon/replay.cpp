#include "service/daemon/replay.hpp"

#include <queue>

#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"

namespace pondwatch {
namespace {

Now at_log_time(Time time) { return {time, time.time_since_epoch()}; }

void print_effects(Farm& farm, std::string_view farm_id, const ReplayOutput& output) {
  const auto effects = farm.take_effects();
  for (const auto& alert : effects.alerts) output(pond_topic(farm_id, alert.pond, Channel::alert), encode(alert));
  for (const auto& [pond, state] : effects.states) output(pond_topic(farm_id, pond->id, Channel::state), encode(state));
}

}  // namespace

void replay_logs(const FarmSettings& settings, Models models, std::span<const std::vector<TimedValues>> logs,
                 const ReplayOutput& output) {
  using Next = std::tuple<Time, std::size_t, std::size_t>;  // A row's time, its log and its place there.
  std::priority_queue<Next, std::vector<Next>, std::greater<>> upcoming;
  for (std::size_t log = 0; log < logs.size(); ++log) {
    if (!logs[log].empty()) upcoming.emplace(logs[log].front().time, log, 0);
  }
  if (upcoming.empty()) return;

  const FeedingSettings feeding;
  const auto start = at_log_time(std::get<Time>(upcoming.top()));
  Farm farm(settings, feeding, std::move(models), {start, start.wall, start.wall});
  for (const auto& pond : settings.ponds()) farm.resume(pond, {}, start);
  const auto run_until = [&](Time time) {
    while (farm.deadline() <= time) {
      farm.tick(at_log_time(farm.deadline()));
      print_effects(farm, settings.id, output);
    }
  };

  auto last = start.wall;
  auto next_expected = Time::max();
  while (!upcoming.empty()) {
    const auto [time, log, row] = upcoming.top();
    upcoming.pop();
    run_until(time);
    const auto& rows = logs[log];
    LoggedReading logged{.reading = {.time = time, .sensor = "log", .values = rows[row].values}, .time = time};
    screen(logged.reading);
    farm.take(settings.ponds()[log], logged, at_log_time(time));
    print_effects(farm, settings.id, output);
    if (row + 1 < rows.size()) upcoming.emplace(rows[row + 1].time, log, row + 1);
    last = time;
    next_expected = row == 0 ? Time::max() : time + (time - rows[row - 1].time);
  }
  // The last sample is shown only if the log would have added nothing to it, so that a longer log starts the same.
  if (next_expected >= sample_end(last)) run_until(sample_end(last));
}

}  // namespace pondwatch
