#include "service/daemon/system_alerts.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

constexpr std::string_view damage_cause = "damaged";
constexpr std::string_view lost_meals_cause = "meal_log_lost";

Subject system_subject(std::string_view cause) { return {AlertKind::system, std::nullopt, std::string(cause)}; }

}  // namespace

void SystemAlerts::set(std::string_view cause, Level level, const std::optional<std::string>& reason, Now now) {
  Condition condition{system_subject(cause)};
  if (reason) {
    condition.level = level;
    condition.message = texts_(fmt::format("alerts.system.{}", cause), {{"reason", printable(*reason, 400)}});
  }
  farm_.report(nullptr, condition, now);
}

const Alert* SystemAlerts::find(std::string_view cause) const { return farm_.book().find(system_subject(cause)); }

void SystemAlerts::report(const store::Damage& damage, Now now) {
  set(damage.meal_log_lost ? lost_meals_cause : damage_cause, damage.meal_log_lost ? Level::severe : Level::medium,
      damage.kept_as.string(), now);
}

void SystemAlerts::end_acknowledged_damage(Now now) {
  for (const auto cause : {damage_cause, lost_meals_cause}) {
    const auto* alert = find(cause);
    if (alert != nullptr && alert->acknowledged_by && !alert->shelved_until) set(cause, Level::none, {}, now);
  }
}

bool SystemAlerts::meal_log_lost() const { return find(lost_meals_cause) != nullptr; }

}  // namespace pondwatch
