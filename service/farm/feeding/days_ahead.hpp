#pragma once

#include <vector>

#include "service/farm/records/pond_records.hpp"

namespace pondwatch::feeding {

// One local day of a crop, if nothing more is learnt about it and the water stays good.
struct DayRation {
  std::chrono::local_days date;
  double count = 0;  // That the records and the survival curve expect.
  double mean_weight_g = 0;
  double table_g = 0;
  double ration_g = 0;  // The table times the present appetite, or on the way from the blind plan to the table.
  double most_g = 0;    // Whatever the trays say.
  double allowed = 1;   // The share that known holds and cuts leave.
  bool blind = false;
};

// From today on, today being the whole day. Empty without a crop to feed or a feed table.
std::vector<DayRation> rations_ahead(const PondContext& context, const PondRecords& records, Time now, int days);

}  // namespace pondwatch::feeding
