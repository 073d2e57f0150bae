#include "service/workbench/feed_import/log_records.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "service/workbench/feed_import/crop_match.hpp"
#include "service/workbench/feed_import/day_shares.hpp"

namespace pondwatch::feed_import {
namespace {

using feeding::body_as;
using feeding::time_of;

constexpr std::string_view importer = "import";
// A log's daily figures are guesses between weekly samples, and a gain measured over a day or two would be noise.
constexpr Millis between_estimates = 6 * 24h + 12h;

std::string imported_id(std::string_view type, Time time) {
  return fmt::format("{}-{}-{}", importer, type, rfc3339(time));
}

// The rows at which the figure changes. A weight counts again after two weeks, or growth would be assumed.
std::vector<const Intake*> rows_with_news(std::span<const Intake> rows, double Intake::*figure) {
  std::vector<const Intake*> news;
  for (const Intake& row : rows) {
    if (row.*figure <= 0) continue;
    const bool due = !news.empty() && figure == &Intake::mean_weight_g && row.time - news.back()->time >= 14 * 24h;
    if (news.empty() || row.*figure != news.back()->*figure || due) news.push_back(&row);
  }
  return news;
}

class RecordMaker {
 public:
  RecordMaker(const PondIntake& rows, const PondRecords& pond, std::span<const StoredRecord> stored, CropMatch match)
      : rows_(rows), pond_(pond), stored_(stored), match_(match) {
    for (const auto& one : stored) by_id_[one.record.id] = &one;
  }

  Result<> add_stocking(std::vector<Record>& records, Notes& notes) const {
    if (!match_.stocking) return {};
    auto stocking = from_row(rows_.meals.front().time, *match_.stocking);
    if (by_id_.contains(stocking.id)) {
      return bad_input(
          "it was imported before, and its stocking has been withdrawn or moved since. Record a stocking on {}, "
          "or remove the rows before the crop's start",
          date_of(match_.from));
    }
    records.push_back(stocking);
    if (match_.entered_later == nullptr) return {};
    const Time time = time_of(*match_.entered_later);
    const auto& entered = *body_as<record::Stocking>(*match_.entered_later);
    records.back().corrects = match_.entered_later->record.id;
    records.push_back(from_row(time, record::Weighing{entered.mean_weight_g}));
    records.push_back(from_row(time, record::Population{entered.count}));
    notes.push_back(
        fmt::format("The stocking entered for {} is this same crop, so it is moved back to {}. Its count and "
                    "weight stay, as a population and a weighing.",
                    date_of(time), date_of(match_.from)));
    return {};
  }

  void add_weighings(std::vector<Record>& records) const {
    for (const auto* row : thinned<record::Weighing>(&Intake::mean_weight_g, dates_entered<record::Weighing>())) {
      records.push_back(from_row(row->time, record::Weighing{row->mean_weight_g}));
    }
  }

  // A log does not say whether its count is from before or after that day's harvest, which would then count twice.
  void add_populations(std::vector<Record>& records) const {
    const auto entered = dates_entered<record::Population, record::Harvest, record::Mortality>();
    for (const auto* row : thinned<record::Population>(&Intake::count, entered)) {
      records.push_back(from_row(row->time, record::Population{std::round(row->count)}));
    }
  }

  [[nodiscard]] std::vector<Record> meals(Notes& notes) const {
    const auto shares = day_shares(rows_);
    const auto fed_from = first_other_feed_by_date();
    std::vector<Record> records;
    std::map<std::string_view, std::size_t> left_out;
    for (std::size_t index = 0; index < shares.size(); ++index) {
      const Intake& row = rows_.meals[index];
      const auto known = by_id_.find(imported_id(record::FeedEaten::type, row.time));
      const auto fed = fed_from.find(date_of(row.time));
      if (row.time >= match_.until) {
        ++left_out["from after the end of the crop"];
      } else if (!row.feed_g) {
        ++left_out["with feed_g blank"];
      } else if (known != by_id_.end()) {
        const auto* meal = body_as<record::FeedEaten>(*known->second);
        const bool same = meal != nullptr && std::abs(meal->feed_g - *row.feed_g) < 1e-3;
        ++left_out[same ? "stored already" : "stored already with another amount, which stands"];
      } else if (fed != fed_from.end() && (shares[index] == 1 || row.time > fed->second - 1h)) {
        ++left_out["of days whose feed the pond has on record"];
      } else {
        records.push_back(from_row(row.time, record::FeedEaten{.feed_g = *row.feed_g, .day_share = shares[index]}));
      }
    }
    for (const auto& [why, rows] : left_out) note_left_out(notes, rows, why);
    return records;
  }

 private:
  [[nodiscard]] std::string date_of(Time time) const { return rows_.zone.format(time, "%F"); }

  template <class Body>
  [[nodiscard]] Record from_row(Time time, const Body& body) const {
    return {.id = imported_id(Body::type, time),
            .time = std::max(time, match_.from),
            .by = std::string(importer),
            .body = body};
  }

  // What people entered themselves wins over the log's figure for that day.
  template <class... Bodies>
  [[nodiscard]] std::set<std::string> dates_entered() const {
    std::set<std::string> dates{date_of(match_.from)};
    if (match_.entered_later != nullptr) dates.insert(date_of(time_of(*match_.entered_later)));
    for (const auto* one : pond_.effective()) {
      const bool wanted = ((body_as<Bodies>(*one) != nullptr) || ...);
      if (wanted && one->record.by != importer) dates.insert(date_of(time_of(*one)));
    }
    return dates;
  }

  // The last figure, and others a week from any that is stored or chosen. So a second import chooses no more.
  template <class Body>
  [[nodiscard]] std::vector<const Intake*> thinned(double Intake::*figure, const std::set<std::string>& entered) const {
    auto news = rows_with_news(rows_.meals, figure);
    std::erase_if(news,
                  [&](const Intake* row) { return row->time >= match_.until || entered.contains(date_of(row->time)); });
    std::set<Time> taken{match_.from};
    if (match_.entered_later != nullptr) taken.insert(time_of(*match_.entered_later));
    for (const auto& one : stored_) {
      if (body_as<Body>(one) != nullptr) taken.insert(time_of(one));
    }
    std::vector<const Intake*> chosen;
    const auto choose = [&](const Intake* row) {
      if (taken.insert(row->time).second && !by_id_.contains(imported_id(Body::type, row->time))) chosen.push_back(row);
    };
    if (!news.empty()) choose(news.back());
    for (const auto* row : news) {
      const auto nearest = taken.upper_bound(row->time - between_estimates);
      if (nearest == taken.end() || *nearest >= row->time + between_estimates) choose(row);
    }
    return chosen;
  }

  // Feed that went into the pond and is not one of this log's own rows.
  [[nodiscard]] std::map<std::string, Time> first_other_feed_by_date() const {
    std::set<std::string> own;
    for (const Intake& row : rows_.meals) own.insert(imported_id(record::FeedEaten::type, row.time));
    std::map<std::string, Time> first;
    for (const auto& event : pond_.feedings()) {
      const bool other = event.record != nullptr ? !own.contains(event.record->record.id) : event.given_g() > 0;
      if (other) first.emplace(date_of(event.time), event.time);
    }
    return first;
  }

  const PondIntake& rows_;
  const PondRecords& pond_;
  std::span<const StoredRecord> stored_;
  CropMatch match_;
  std::map<std::string, const StoredRecord*> by_id_;
};

}  // namespace

Result<LogRecords> new_log_records(const PondIntake& rows, const PondRecords& pond,
                                   std::span<const StoredRecord> stored, Notes& notes) {
  const RecordMaker maker(rows, pond, stored, PONDWATCH_TRY(match_crop(rows, pond.timeline())));
  LogRecords records;
  PONDWATCH_TRY(maker.add_stocking(records.crop, notes));
  maker.add_weighings(records.crop);
  maker.add_populations(records.crop);
  std::ranges::stable_sort(records.crop, {}, &Record::time);
  records.meals = maker.meals(notes);
  return records;
}

}  // namespace pondwatch::feed_import
