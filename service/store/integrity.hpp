#pragma once

#include "proto/sqlite/sqlite.hpp"

// Finding damage. Each of these throws sqlite::Exception of the kind `damaged` if there is any.
namespace pondwatch::store {

// For a database that is gone or empty, although the journal beside it shows that it has been in use.
void check_presence(const Path& file);

// What SQLite takes on trust: the header, and that the tables are those of the file's format. One flipped bit there
// would pass for another program's file, a newer release's or a read-only disk. It takes a moment at any size. This
// process must not have the file open, as closing it here drops SQLite's locks.
void check_format(const Path& file);

// Every page, index, checksum and stored message. Reads the whole file.
void check_integrity(sqlite::Database& database);

}  // namespace pondwatch::store
