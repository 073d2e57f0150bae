#pragma once

#include <iosfwd>

#include "service/store/reader.hpp"

// What is stored, as CSV that opens safely in a spreadsheet. Rows are streamed, so memory does not grow with them.
namespace pondwatch {

struct ExportScope {
  store::PondFilter pond;
  store::Period period;

  [[nodiscard]] bool covers(Time time) const { return time >= period.from && time <= period.to; }
};

Result<> export_readings(std::ostream& out, const store::Reader& reader, const ExportScope& scope);
Result<> export_samples(std::ostream& out, const store::Reader& reader, const ExportScope& scope);
Result<> export_alerts(std::ostream& out, const store::Reader& reader, const ExportScope& scope);

}  // namespace pondwatch
