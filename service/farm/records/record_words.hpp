#pragma once

#include <string>

#include "proto/types/record.hpp"
#include "service/text/texts.hpp"

namespace pondwatch::feeding {

// Such as "stocked 100,000 of 10 g".
std::string record_in_words(const Texts& texts, const Zone& zone, const record::Body& body);

// "Saved: 250 dead."
std::string describe_saved(const Texts& texts, const Zone& zone, const record::Body& body);
// For a record that has the id of a stored one, and is ignored. If it says something else, its sender has to know.
std::string describe_repeat(const Texts& texts, const Zone& zone, const StoredRecord& stored, const Record& again);

}  // namespace pondwatch::feeding
