#pragma once

#include <stop_token>

#include "proto/sqlite/sqlite.hpp"

namespace pondwatch::store {

// What became of a damaged database. It waits in a note of the new one until the daemon has raised its alert.
struct Damage {
  static constexpr std::string_view note_key = "damage";

  std::string kept_as;          // Empty if the file was missing.
  std::string lost;             // The first records and meals. All are listed in "<kept_as>.lost".
  bool meal_log_lost = false;   // What is left is not enough to feed by.
  bool water_left_out = false;  // There was no room for a second copy of the readings and samples.

  [[nodiscard]] std::string as_note() const;
  static std::optional<Damage> from_note(std::string_view note);
};

// Replaces a damaged, emptied or missing database, which nothing has open for writing, by one with all that can be
// salvaged. Until the new one is whole and synced, the old one stays in place.
Result<> repair(const Path& file, Time now, const std::stop_token& stop = {});
// Completes a repair that a power cut caught between the two files.
void finish_repair(const Path& file, Time now);
// What is written to the database now would not be in the new one.
bool being_repaired(const Path& file);

// Renames a closed database, with its write-ahead log, to "<name>.<reason>-<time>", and returns that.
Path move_aside(const Path& file, Time now, std::string_view reason = "damaged");

}  // namespace pondwatch::store
