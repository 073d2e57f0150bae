#include "service/farm/feeding/pond_feeding.hpp"

#include <algorithm>
#include <cmath>

#include "service/farm/feeding/conditions.hpp"
#include "service/farm/feeding/ration.hpp"
#include "service/farm/feeding/reasons.hpp"
#include "service/farm/records/judgement.hpp"

namespace pondwatch {
namespace {

constexpr Millis meal_retry_period = 2s;
constexpr Millis housekeeping_period = 6h;
constexpr Millis prediction_reach = 12h;

std::optional<double> fresh_value(const std::optional<MealWater::Value>& reading, Millis limit) {
  return reading && reading->age <= limit ? std::optional(reading->value) : std::nullopt;
}

// Results can be repeated and arrive in any order. One that says more about what went into the water stands.
int result_weight(const FeedResult& result) {
  if (result.status == FeedStatus::duplicate) return result.dispensed_g > 0 ? 2 : 0;
  if (result.status == FeedStatus::dispensed) return 4;
  return result.status == FeedStatus::partial || result.status == FeedStatus::failed ? 3 : 1;
}

std::vector<std::string_view> withholding_reasons(const FeedCommand& command) {
  std::vector<std::string_view> reasons;
  for (const auto& step : command.adjustments) {
    if (step.factor == 0) reasons.emplace_back(step.reason);
  }
  return reasons;
}

}  // namespace

struct PondFeeding::Books {
  explicit Books(const PondContext& given) : context(given) {
    const auto own = context.feeding.fed_by_pond.find(context.pond.id);
    fed_by = own == context.feeding.fed_by_pond.end() ? context.feeding.fed_by : own->second;
    accounts.emplace(context, StoredHistory{});
  }

  void heard_feeder() {
    if (fed_by == FedBy::either) fed_by = FedBy::feeder;
  }

  // Whether the slot's meal can be ordered now.
  [[nodiscard]] bool can_order(const feeding::Slot& meal, Time now) const {
    if (now >= meal.closes() || accounts->crop_to_feed() == nullptr) return false;
    if (const auto* logged = accounts->find_meal(meal.id)) return logged->command.amount_g <= 0;
    // A pond that was stocked just after a meal's time did not miss that meal.
    const auto stocked = accounts->ledger().crops().back().stocking->received;
    return stocked <= meal.time || stocked > meal.expires;
  }

  [[nodiscard]] bool feeds() const { return !context.pond.meals.empty() && accounts->crop_to_feed() != nullptr; }

  // Most ponds have no such record, which spares working out the schedule on every reading.
  template <class Body>
  [[nodiscard]] bool feeds_with() const {
    return feeds() && std::ranges::any_of(accounts->ledger().effective(), [](const StoredRecord* stored) {
             return feeding::body_as<Body>(*stored) != nullptr;
           });
  }

  // The meals that have closed without an order since the pond was last served, or its stocking was entered.
  [[nodiscard]] std::optional<feeding::BlockedMeal> skipped_before(Time now) const {
    if (!feeds()) return std::nullopt;
    auto since = accounts->ledger().crops().back().stocking->received;
    if (!accounts->servings().empty()) since = std::max(since, accounts->servings().back().time);
    const auto current = feeding::slot_at(context, now);
    const auto last = now >= current.closes() ? current.time : current.previous;
    if (last <= since) return std::nullopt;
    return feeding::BlockedMeal{.time = feeding::slot_at(context, since).next, .last = last};
  }

  // These two are for a pond that feeds().
  [[nodiscard]] feeding::RationSources sources(const FeedPredictor* predictor = nullptr) const {
    return {context, accounts->ledger(), *accounts->crop_to_feed(), accounts->servings(), predictor};
  }
  // A withheld meal stays the next one while it can be released.
  [[nodiscard]] feeding::Slot next_slot(Time now) const {
    auto current = feeding::slot_at(context, now);
    const bool withheld = can_order(current, now) && accounts->find_meal(current.id) != nullptr;
    return withheld ? current : feeding::slot_at(context, current.next);
  }

  // A wall clock that steps forward brings the next meal round while the last one is still being eaten.
  [[nodiscard]] bool clock_skipped_to(const feeding::Slot& meal, Now now) const {
    return last_meal_steady && steady_at(meal.time, now) - *last_meal_steady < (meal.time - meal.previous) / 2;
  }
  static Millis steady_at(Time time, Now now) { return now.steady - (now.wall - time); }

  // Follows the clock in either direction.
  void move_to(Time now) {
    if (context.pond.meals.empty() || (slot && now >= slot->time && now < slot->next)) return;
    slot = feeding::slot_at(context, now);
  }

  void block(std::string_view why) { blocked = {slot->time, slot->closes(), std::string(why)}; }

  void set_deadline(Time now, bool retry) {
    deadline = std::min(now + (retry ? meal_retry_period : housekeeping_period),
                        feeding::next_confirmation_deadline(context, *accounts, now));
    if (slot) deadline = std::min(deadline, open ? slot->closes() : slot->next);
  }

  struct Preview {
    std::optional<NextMeal> meal;
    const FeedPredictor* predictor = nullptr;
    Time from;
    Time until;
  };

  [[nodiscard]] Preview make_preview(Time now, const FeedPredictor* predictor) const {
    const auto meal = next_slot(now);
    const bool withheld = meal.time <= now;
    const bool near = meal.time - now <= prediction_reach;
    const auto command = withheld ? accounts->find_meal(meal.id)->command
                                  : feeding::plan_ration(sources(near ? predictor : nullptr), meal, std::nullopt);
    const auto until = near ? meal.time : meal.time - prediction_reach;
    return {NextMeal{command.time, command.amount_g, command.basis, command.table_g, command.predicted_g,
                     command.adjustments},
            predictor, now, withheld ? meal.closes() : until};
  }

  PondContext context;
  FedBy fed_by = FedBy::either;
  std::optional<feeding::Accounts> accounts;  // Always set.
  std::optional<feeding::Slot> slot;          // The last one whose time has come.
  bool open = false;
  std::optional<feeding::BlockedMeal> blocked;  // The open meal, while it cannot go out.
  std::optional<feeding::BlockedMeal> missed;   // One that stayed blocked until it closed.
  Time deadline;
  std::optional<Millis> last_meal_steady;
  std::optional<Millis> trimmed_steady;
  std::optional<Preview> preview;
};

PondFeeding::PondFeeding(const PondContext& context) : books_(std::make_unique<Books>(context)) {}
PondFeeding::PondFeeding(PondFeeding&& other) noexcept = default;
PondFeeding& PondFeeding::operator=(PondFeeding&& other) noexcept = default;
PondFeeding::~PondFeeding() = default;

void PondFeeding::restore(const StoredHistory& history, Now now) {
  auto& books = *books_;
  books.accounts.emplace(books.context, history);
  books.accounts->trim(now.wall);
  if (std::ranges::any_of(history.meals, [](const Meal& meal) { return meal.result.has_value(); }))
    books.heard_feeder();
  books.missed = books.skipped_before(now.wall);
  books.preview.reset();
  books.deadline = now.wall;
}

TakenRecord PondFeeding::take(Record record, Now now, const LoadHistory& load) {
  auto& books = *books_;
  const bool reaches_back = record.corrects || (record.time && !books.accounts->complete_at(*record.time));
  if (reaches_back && load) {
    auto history = load();
    // An unreadable store gives nothing, and must not wipe out what memory holds.
    if (!history.records.empty()) {
      const auto known = books.accounts->meals();
      books.accounts.emplace(books.context, history);
      for (const auto& meal : known) {
        const auto* stored = books.accounts->find_meal(meal.command.id);
        if (stored == nullptr || *stored != meal) books.accounts->put(meal);
      }
      books.trimmed_steady.reset();
    }
  }
  auto taken = feeding::judge(books.context, books.accounts->book(), std::move(record), now.wall);
  books.accounts->add(taken.stored);
  if (taken.stored.verdict == Verdict::accepted) {
    taken.message = feeding::describe_effect(books.context, *books.accounts, taken.stored);
  }
  books.preview.reset();
  books.deadline = std::min(books.deadline, now.wall);
  return taken;
}

std::optional<Meal> PondFeeding::take(const FeedResult& result, Now /*now*/) {
  auto& books = *books_;
  const auto* known = books.accounts->find_meal(result.id);
  if (known == nullptr) return std::nullopt;
  books.heard_feeder();
  if (known->command.amount_g <= 0 || !std::isfinite(result.dispensed_g) || result.dispensed_g < 0) return std::nullopt;
  if (known->result && result_weight(result) <= result_weight(*known->result)) return std::nullopt;
  auto meal = *known;
  meal.result = result;
  books.accounts->put(meal);
  books.preview.reset();
  return meal;
}

std::optional<Meal> PondFeeding::due(Now now, const MealWater& water, const FeedPredictor* predictor,
                                     std::optional<std::string_view> must_wait) {
  auto& books = *books_;
  if (!must_wait && (!books.trimmed_steady || now.steady - *books.trimmed_steady >= housekeeping_period)) {
    books.accounts->trim(now.wall);
    books.trimmed_steady = now.steady;
  }
  books.move_to(now.wall);
  books.open = books.slot && books.can_order(*books.slot, now.wall);
  books.set_deadline(now.wall, books.open && must_wait);
  if (books.blocked && now.wall >= books.blocked->closes) books.missed = books.blocked;
  books.blocked.reset();
  if (books.open && must_wait) books.block(*must_wait);
  if (!books.open || must_wait) return std::nullopt;

  const feeding::FreshWater fresh{water.temperature ? std::optional(water.temperature->value) : std::nullopt,
                                  fresh_value(water.oxygen, books.context.feeding.oxygen_max_age)};
  auto command = feeding::plan_ration(books.sources(predictor), *books.slot, fresh);
  if (books.clock_skipped_to(*books.slot, now)) feeding::adjust(command, feeding::reason::already_fed, 0);
  const auto* withheld = books.accounts->find_meal(command.id);
  if (withheld != nullptr && command.amount_g <= 0 &&
      withholding_reasons(command) == withholding_reasons(withheld->command)) {
    return std::nullopt;
  }
  books.set_deadline(now.wall, true);
  books.block("storage");  // Until committed() says otherwise.
  return Meal{books.context.pond.id, std::move(command)};
}

void PondFeeding::committed(const Meal& meal, Now now) {
  auto& books = *books_;
  books.accounts->put(meal);
  books.blocked.reset();
  books.missed.reset();
  if (meal.command.amount_g > 0) {
    books.last_meal_steady = Books::steady_at(meal.command.time, now);
    books.open = false;
  }
  books.preview.reset();
  books.set_deadline(now.wall, false);
}

bool PondFeeding::meal_open() const { return books_->open; }

Time PondFeeding::next_deadline() const { return books_->deadline; }

std::vector<Condition> PondFeeding::conditions(Now now) const {
  return feeding::feeding_conditions(books_->context, *books_->accounts, books_->fed_by, books_->missed, now.wall);
}

std::optional<NextMeal> PondFeeding::next_meal(Time now, const FeedPredictor* predictor) {
  auto& books = *books_;
  if (!books.feeds()) return std::nullopt;
  auto& preview = books.preview;
  if (!preview || preview->predictor != predictor || now < preview->from || now >= preview->until) {
    preview = books.make_preview(now, predictor);
  }
  return preview->meal;
}

std::optional<record::Hold> PondFeeding::hold(Time now) const {
  return books_->feeds_with<record::Hold>() ? feeding::hold_on(books_->sources(), books_->next_slot(now))
                                            : std::nullopt;
}

std::optional<double> PondFeeding::override_g(Time now) const {
  return books_->feeds_with<record::Override>() ? feeding::override_g(books_->sources(), books_->next_slot(now))
                                                : std::nullopt;
}

bool PondFeeding::dry() const { return books_->accounts->ledger().dry(); }

std::optional<CropSummary> PondFeeding::summary(Time now) const {
  const auto& crops = books_->accounts->ledger().crops();
  return crops.empty() ? std::nullopt : std::optional(books_->accounts->summary(crops.back(), now));
}

std::vector<StoredRecord> PondFeeding::effective_records() const {
  std::vector<StoredRecord> records;
  for (const auto* stored : books_->accounts->ledger().effective()) records.push_back(*stored);
  return records;
}

std::vector<StoredRecord> PondFeeding::questions(Time now) const { return books_->accounts->questions(now); }

}  // namespace pondwatch
