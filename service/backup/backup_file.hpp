#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/system/files.hpp"

// A backup is a copy of the database with two more tables, and a seal after its last page. Format 1 was the copy alone.
namespace pondwatch::backup {

inline constexpr std::array<std::string_view, 2> own_tables{"backup_label", "backup_files"};
// Of all the files beside the database, which are held in memory.
inline constexpr std::size_t most_file_bytes = 256 << 20;

// What a backup says about itself.
struct Label {
  std::string farm;
  std::string database_id;  // Empty if no daemon has given it one.
  Time made;
  std::string daily_name;  // The name that a daily backup was given. Empty for one that somebody asked for.
  std::int64_t rows = 0;   // Its samples, meals and records.
  Path config_file;        // On the box that made it.
  std::string unreadable;  // The files that it lacks, because its maker could not read them.
};

// What a saved file's name starts from. `elsewhere` is the root.
enum class Place : std::uint8_t { settings, data, elsewhere };

struct SavedFile {
  Place place = Place::data;
  Path name;
  std::string user;
  std::string group;
  unsigned mode = 0600;
  std::string content;
};

// Whether it is relative, never leads upwards, and can be printed.
bool can_be_saved_as(const Path& name);

struct Contents {
  std::optional<Label> label;  // Format 1 has none.
  std::vector<SavedFile> files;
  Time reaches;  // What happened later is not in it.
};

// Turns a copy of the database into a backup, syncs it, and reads it back from the device.
Result<> complete_backup(const Path& draft, const Label& label, const std::vector<SavedFile>& files);

// Quick, and unchecked. nullopt for any other file, and for format 1.
std::optional<Label> read_label(const Path& file);
// Reads the whole file, from the device.
Result<> check_seal(const Path& file);
// Refuses as bad input what is no backup, or has changed since it was made.
Result<Contents> read_backup(const Path& file);

}  // namespace pondwatch::backup
