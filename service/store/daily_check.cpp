#include "service/store/daily_check.hpp"

#include "service/store/integrity.hpp"
#include "service/store/schema.hpp"

namespace pondwatch::store {

std::optional<Error> DailyCheck::poll(Millis now) {
  // SQLite would go on writing to a file that has been deleted.
  if (const auto present = sqlite::guard([&] { check_presence(file_); }); !present) return present.error();
  if (!running_ && now >= due_at_) {
    due_at_ = now + 24h;
    running_.emplace([file = file_](const std::stop_token& stop) {
      yield_to_other_work();
      return sqlite::guard([&] {
        const auto database = open_for_reading(file);
        database->stop_on(stop);
        check_integrity(*database);
      });
    });
  }
  const auto checked = running_ ? running_->take() : std::nullopt;
  if (!checked) return std::nullopt;
  running_.reset();
  return !*checked && checked->error().damaged ? std::optional(checked->error()) : std::nullopt;
}

}  // namespace pondwatch::store
