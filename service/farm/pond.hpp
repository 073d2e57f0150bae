#pragma once

#include <optional>

#include "service/farm/alerts/probe_watch.hpp"
#include "service/farm/alerts/water_watch.hpp"
#include "service/farm/feeding/meal_planner.hpp"

namespace pondwatch {

// Joins one pond's water, alerts, records and meals. Its parts refer to each other, so it stays where it is made.
class Pond {
 public:
  Pond(const PondSettings& settings, FarmContext& context, Now now);
  Pond(const Pond&) = delete;
  Pond& operator=(const Pond&) = delete;

  // After its probes and alerts have been restored through water() and book().
  void resume(const StoredHistory& history, Now now);

  // Calibrates and flags the reading.
  void take(LoggedReading& logged, Now now);
  void take_unreadable(std::string reason, Now now);
  Receipt take(Record record, Now now, const PondRecords::LoadHistory& load);
  void take(const FeedResult& result, Now now);
  void committed(const Meal& meal, Now now);

  // Publishes the state of a sample that has ended. Anything that happens later has to come after this.
  void close_sample(Now now);
  // At deadline(): judges a backlog that has stopped coming, and offers a meal that is due.
  void wake(Now now, std::optional<std::string_view> feeding_waits);
  [[nodiscard]] Time deadline() const;
  void clock_stepped(Now now);
  // The broker may have lost the last state.
  void announce_again() { announce_ = true; }

  // The last sample's state, with the values, levels and alerts of this moment.
  [[nodiscard]] State state(Now now) const;

  [[nodiscard]] const PondSettings& settings() const { return settings_; }
  Water& water() { return water_; }
  [[nodiscard]] const Water& water() const { return water_; }
  AlertBook& book() { return book_; }
  [[nodiscard]] const AlertBook& book() const { return book_; }
  [[nodiscard]] const PondRecords& records() const { return records_; }
  [[nodiscard]] const MealPlanner& meals() const { return meals_; }

 private:
  void judge(Values news, int weight, Now now);
  void judge_backlog(Now now);
  [[nodiscard]] std::vector<TimedValues> lab_results() const;
  void follow_lab_correction(const std::vector<TimedValues>& before, Now now);
  void follow_records(Now now);
  void report_feeding(Now now);
  void fill_measured(State& state, const Values& values) const;

  const PondSettings& settings_;
  FarmContext& context_;
  Water water_;
  AlertBook book_;
  WaterWatch water_watch_;
  ProbeWatch probe_watch_;
  PondRecords records_;
  MealPlanner meals_;

  Time sample_end_;
  State last_;                           // As last published.
  std::optional<Time> backlog_settles_;  // Late readings are judged then, unless newer ones come first.
  PerQuantity<bool> heard_late_;
  Time feeding_due_;
  bool announce_ = false;
};

}  // namespace pondwatch
