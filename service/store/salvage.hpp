#pragma once

#include <stop_token>
#include <vector>

#include "proto/sqlite/sqlite.hpp"

namespace pondwatch::store {

struct Salvaged {
  std::vector<std::string> lost;  // Records and meals, as "pond/id", as far as the file still names them.
  bool books_are_whole = false;   // No meal is lost, and no record but trays and water values.
};

struct SalvageOptions {
  bool with_water = true;  // Readings and samples, which take most of the room.
  std::stop_token stop;
};

// Copies every row that is still whole, from a file of any released format, into an empty database of the newest.
Salvaged salvage(const Path& damaged, sqlite::Database& fresh, const SalvageOptions& options = {});

}  // namespace pondwatch::store
