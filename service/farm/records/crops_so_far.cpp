#include "service/farm/records/crops_so_far.hpp"

#include <algorithm>
#include <utility>

namespace pondwatch::feeding {

const CropTimeline& CropsSoFar::before(const PondContext& context, const RecordVersions& versions,
                                       const StoredRecord& candidate) {
  if (const auto left_out = std::exchange(left_out_, std::nullopt)) go_back_to(*left_out);
  const auto place = versions.place_of(candidate);
  go_back_to(place);
  go_back_to_replaced(versions, candidate);
  const auto& lines = versions.lines(RecordVersions::Group::crop);
  auto line = steps_.empty() ? lines.begin() : lines.upper_bound(steps_.back().place);
  for (; line != lines.end() && line->first < place; ++line) {
    if (line->first.second == place.second) {
      left_out_ = line->first;
      continue;
    }
    steps_.push_back({line->first, timeline_.mark()});
    timeline_.add(context, line->second);
  }
  return timeline_;
}

void CropsSoFar::make_way_for(const RecordVersions& versions, const StoredRecord& stored) {
  if (is_crop_record(stored.record.body)) go_back_to(versions.place_of(stored));
  go_back_to_replaced(versions, stored);
}

void CropsSoFar::go_back_to_replaced(const RecordVersions& versions, const StoredRecord& stored) {
  const auto entry = stored.record.corrects ? versions.find(*stored.record.corrects) : std::nullopt;
  const auto* replaced = entry ? versions.version_in_force(*entry) : nullptr;
  if (replaced != nullptr && is_crop_record(replaced->record.body)) go_back_to({time_of(*replaced), entry->number});
}

void CropsSoFar::go_back_to(RecordVersions::Place place) {
  const auto first_undone = std::ranges::lower_bound(steps_, place, {}, &Step::place);
  if (first_undone == steps_.end()) return;
  timeline_.go_back(first_undone->before);
  steps_.erase(first_undone, steps_.end());
}

}  // namespace pondwatch::feeding
