#pragma once

#include "proto/types/alert.hpp"
#include "service/farm/records/pond_records.hpp"
#include "service/reports/text_table.hpp"

namespace pondwatch::feeding {

// One crop, and the language to tell of it in.
struct CropStory {
  const PondContext& context;
  const PondRecords& records;
  const CropTimeline::Crop& crop;
  const CropSummary& summary;
  const Texts& texts;
  Time end;  // The crop's, or now.

  // The string "crop.<key>".
  [[nodiscard]] std::string text(std::string_view key, Texts::Fields fields = {}) const;
  [[nodiscard]] std::string when(Time time) const { return context.farm.zone.format(time); }
  [[nodiscard]] bool covers(Time time) const { return time >= summary.stocked_at && time <= crop.until; }
};

// Each meal as it was worked out at the time; later corrections and edited tables do not rewrite it.
TextTable meal_table(const CropStory& story);
// Every record in the order received, with the corrected and retracted ones.
TextTable record_table(const CropStory& story, std::span<const StoredRecord> records);
TextTable incident_table(const CropStory& story, std::span<const Alert> newest_first);

}  // namespace pondwatch::feeding
