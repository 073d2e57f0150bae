#pragma once

#include <vector>

#include "service/farm/records/crop_timeline.hpp"

namespace pondwatch::feeding {

// The crops as they stood just before a record, to judge it by. It moves there from where the last record left it, so
// a run of records in either order of time costs one step each.
class CropsSoFar {
 public:
  // From the crop records in force before the candidate, without the version that it would replace. Lasts until the
  // next call.
  const CropTimeline& before(const PondContext& context, const RecordVersions& versions, const StoredRecord& candidate);
  // Call it just before the record is added to the versions.
  void make_way_for(const RecordVersions& versions, const StoredRecord& stored);

 private:
  struct Step {
    RecordVersions::Place place;
    CropTimeline::Mark before;
  };

  void go_back_to(RecordVersions::Place place);
  void go_back_to_replaced(const RecordVersions& versions, const StoredRecord& stored);

  CropTimeline timeline_;
  std::vector<Step> steps_;
  std::optional<RecordVersions::Place> left_out_;  // The version that the last candidate would have replaced.
};

}  // namespace pondwatch::feeding
