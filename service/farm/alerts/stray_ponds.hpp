#pragma once

#include <map>

#include "service/farm/alerts/alert_book.hpp"

namespace pondwatch {

// Ponds that the config does not have, although readings come for them or they held animals. Nothing watches those.
class StrayPonds {
 public:
  StrayPonds(const FarmContext& context, AlertBook& farm_book) : context_(context), book_(farm_book) {}

  // After the alerts have been restored. `missing` are ponds that the database has animals in.
  void resume(const std::vector<std::string>& missing, Now now);
  void take_reading(std::string_view pond, std::optional<double> oxygen, Now now);
  // With each sample.
  void review(Now now);

 private:
  struct Heard {
    Millis at{};
    Millis severe_at{};
  };

  const FarmContext& context_;
  AlertBook& book_;
  std::map<std::string, Heard> heard_;  // By the cause of its alert.
};

}  // namespace pondwatch
