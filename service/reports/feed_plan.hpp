#pragma once

#include <string>
#include <vector>

#include "service/farm/records/pond_records.hpp"

namespace pondwatch {

// The range is that of the whole plan's total, shared among its days, so that ranges add up as amounts do.
struct PlannedFeed {
  double feed_g = 0;
  double low_g = 0;
  double high_g = 0;
};

struct PondPlan {
  std::string pond;
  std::string name;
  std::vector<PlannedFeed> days;
  bool lacks_table = false;  // It has animals, but no ration can be worked out for them.
};

struct FeedPlan {
  std::vector<std::chrono::local_days> dates;  // From today.
  std::vector<PondPlan> ponds;                 // Every configured one.
};

// One for each day, the whole of today first.
std::vector<PlannedFeed> plan_pond_feed(const PondContext& context, const PondRecords& records, Time now, int days);

// From the database, with or without the daemon. `days` outside 1 to 28 is bad input.
Result<FeedPlan> plan_farm_feed(const FarmSettings& farm, const FeedingSettings& feeding, Time now, int days);

}  // namespace pondwatch
