#include "service/store/repair.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "proto/codec/messages.hpp"
#include "service/store/backup.hpp"
#include "service/store/integrity.hpp"
#include "service/store/salvage.hpp"
#include "service/store/schema.hpp"

namespace pondwatch::store {
namespace {

Path beside(const Path& file, std::string_view ending) { return file.string() + std::string(ending); }

Path free_name(const Path& file, Time now, std::string_view reason) {
  const auto stem = fmt::format("{}.{}-{}", file.string(), reason, Zone().format(now, "%Y%m%dT%H%M%S"));
  auto name = stem;
  std::error_code error;
  // A box without a clock battery can see the same second twice.
  for (int copy = 2; std::filesystem::exists(name, error); ++copy) name = fmt::format("{}-{}", stem, copy);
  return name;
}

void rename_or_throw(const Path& from, const Path& to) {
  if (std::rename(from.c_str(), to.c_str()) == 0) return;
  throw sqlite::Exception(sqlite::Exception::Kind::other, file_error("rename", from).message);
}

// The draft is the smaller, as its pages are full.
bool has_room_for_a_copy(const Path& file) {
  constexpr std::uintmax_t spare_bytes = 20'000'000;
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  return error || size < spare_bytes || std::filesystem::space(file, error).available > size + size / 8 + spare_bytes;
}

void write_draft(const Path& file, const Path& draft, Time now, const std::stop_token& stop) {
  constexpr std::size_t most_named = 5;
  Damage damage{.water_left_out = !has_room_for_a_copy(file)};
  if (std::error_code error; std::filesystem::exists(file, error)) damage.kept_as = free_name(file, now, "damaged");
  const auto fresh = open_for_writing(draft);
  fresh->stop_on(stop);
  fresh->execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  const auto [lost, whole] = salvage(file, *fresh, {!damage.water_left_out, stop});
  damage.lost = fmt::format("{}{}", fmt::join(std::span(lost).first(std::min(lost.size(), most_named)), ", "),
                            lost.size() > most_named ? fmt::format(" (+{})", lost.size() - most_named) : "");
  damage.meal_log_lost = !whole;
  if (auto untold = fresh->query("SELECT value FROM notes WHERE key = ?", Damage::note_key); untold.next()) {
    damage.meal_log_lost = !whole || Damage::from_note(untold.text(0)).value_or(Damage{}).meal_log_lost;
  }
  fresh->run("INSERT OR REPLACE INTO notes VALUES (?, ?)", Damage::note_key, damage.as_note());
  // Its backups must not take the place of those that still have what is lost.
  if (!whole || damage.water_left_out) {
    fresh->run("INSERT OR REPLACE INTO notes VALUES (?, ?)", database_id_note, new_database_id());
  }
  check_integrity(*fresh);
  if (lost.empty()) return;
  // The alert names the first ones even if this fails.
  static_cast<void>(write_file(damage.kept_as + ".lost", fmt::format("{}\n", fmt::join(lost, "\n")), 0600));
}

}  // namespace

std::string Damage::as_note() const {
  return json_text(
      {{"kept_as", kept_as}, {"lost", lost}, {"meal_log_lost", meal_log_lost}, {"water_left_out", water_left_out}});
}

std::optional<Damage> Damage::from_note(std::string_view note) {
  if (note.empty()) return std::nullopt;
  try {
    const auto json = nlohmann::json::parse(note);
    return Damage{json.at("kept_as"), json.at("lost"), json.at("meal_log_lost"), json.at("water_left_out")};
  } catch (const nlohmann::json::exception&) {
    return Damage{.meal_log_lost = true};
  }
}

Result<> repair(const Path& file, Time now, const std::stop_token& stop) {
  const auto lock = PONDWATCH_TRY(lock_file(beside(file, ".repair-lock")));
  const auto draft = beside(file, ".draft");
  const auto remove_draft = [&] {
    for (const auto* ending : {"", "-wal", "-shm"}) std::remove(beside(draft, ending).c_str());
  };
  remove_draft();
  auto repaired = sqlite::guard([&] {
    write_draft(file, draft, now, stop);
    const Descriptor written(::open(draft.c_str(), O_WRONLY | O_CLOEXEC));
    if (!written || ::fsync(written.get()) != 0) {
      throw sqlite::Exception(sqlite::Exception::Kind::other, file_error("sync", draft).message);
    }
    rename_or_throw(draft, beside(file, ".repaired"));
    finish_repair(file, now);
  });
  remove_draft();
  std::remove(beside(file, ".repair-lock").c_str());
  return repaired;
}

void finish_repair(const Path& file, Time now) {
  std::error_code error;
  if (!std::filesystem::exists(beside(file, ".repaired"), error)) return;
  static_cast<void>(sync_folder(file.parent_path()));  // A disk that cannot sync fails the first commit too.
  if (std::filesystem::exists(file, error)) move_aside(file, now);
  // Left by a deleted database, its log would be applied to the new one.
  for (const auto* ending : {"-wal", "-shm"}) std::remove(beside(file, ending).c_str());
  rename_or_throw(beside(file, ".repaired"), file);
  static_cast<void>(sync_folder(file.parent_path()));
}

bool being_repaired(const Path& file) {
  std::error_code error;
  return file_locked(beside(file, ".repair-lock")) || std::filesystem::exists(beside(file, ".repaired"), error);
}

Path move_aside(const Path& file, Time now, std::string_view reason) {
  auto kept = free_name(file, now, reason);
  std::rename(beside(file, "-wal").c_str(), beside(kept, "-wal").c_str());
  std::remove(beside(file, "-shm").c_str());
  rename_or_throw(file, kept);
  return kept;
}

}  // namespace pondwatch::store
