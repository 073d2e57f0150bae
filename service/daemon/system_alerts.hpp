#pragma once

#include <optional>
#include <string_view>

#include "service/farm/farm.hpp"
#include "service/store/store.hpp"

namespace pondwatch {

// The farm-wide alerts about the box itself.
class SystemAlerts {
 public:
  SystemAlerts(Farm& farm, const Texts& texts) : farm_(farm), texts_(texts) {}

  // `cause` is also the name of the message, "alerts.system.<cause>". Without a reason, the alert clears.
  void set(std::string_view cause, Level level, const std::optional<std::string>& reason, Now now);
  // The open one, if there is one.
  [[nodiscard]] const Alert* find(std::string_view cause) const;

  // It stays until someone acknowledges it, as nothing else can make it untrue.
  void report(const store::Damage& damage, Now now);
  void end_acknowledged_damage(Now now);
  [[nodiscard]] bool meal_log_lost() const;

 private:
  Farm& farm_;
  const Texts& texts_;
};

}  // namespace pondwatch
