#pragma once

#include <string>
#include <vector>

// What the times and ids in a device's list of records say about them.
namespace pondwatch::sources {

struct ListedRecord {
  std::size_t position = 0;
  std::string time;  // As written; may be empty.
  std::string id;    // Likewise.
};

// Even times that cannot be used, such as an uptime or a local time, mostly tell which record is the newest. Where they
// do not, it is the last.
void sort_newest_first(std::vector<ListedRecord>& records);

// Whether `id` numbers the records of one probe, rather than the probes. Takes them newest first.
bool ids_count_records(const std::vector<ListedRecord>& records);

}  // namespace pondwatch::sources
