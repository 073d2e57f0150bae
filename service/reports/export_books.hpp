#pragma once

#include <iosfwd>

#include "service/farm/feeding/settings.hpp"
#include "service/reports/export.hpp"

// Meals and records as CSV. What counts depends on each pond's settings, and on all its records.
namespace pondwatch {

Result<> export_meals(std::ostream& out, const FarmSettings& farm, const FeedingSettings& feeding,
                      const store::Reader& reader, const ExportScope& scope);
Result<> export_records(std::ostream& out, const FarmSettings& farm, const FeedingSettings& feeding,
                        const store::Reader& reader, const ExportScope& scope);

}  // namespace pondwatch
