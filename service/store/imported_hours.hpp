#pragma once

#include "service/store/sample.hpp"

// What each import added to the samples and hours, which outlive its raw readings.
namespace pondwatch::store {

void note_imported_samples(sqlite::Database& database, std::int64_t import, std::span<const Sample> added);
void remove_imported_samples(sqlite::Database& database, std::int64_t import, const std::string& pond);

}  // namespace pondwatch::store
