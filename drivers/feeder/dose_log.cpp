#include "drivers/feeder/dose_log.hpp"

#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "drivers/transport/checksummed_text.hpp"
#include "proto/base/json_nesting.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/log.hpp"

namespace pondwatch {
namespace {

constexpr int dose_log_format = 1;

// These throw if the JSON is not a log.
Time logged_time(const nlohmann::json& value) { return parse_rfc3339(value.get<std::string>()).value(); }

DoseHistory history_from_json(const nlohmann::json& root) {
  DoseHistory history{logged_time(root.at("complete_from")), logged_time(root.at("latest"))};
  for (const auto& entry : root.at("doses").get_ref<const nlohmann::json::array_t&>()) {
    Dose dose{entry.at("id").get<std::string>(), logged_time(entry.at("time")), entry.at("ordered_g").get<double>()};
    if (entry.contains("status")) {
      dose.result = FeedResult{dose.id, parse_feed_status(entry.at("status").get<std::string>()).value(),
                               entry.at("dispensed_g").get<double>(), entry.at("reason").get<std::string>()};
    }
    history.doses.push_back(std::move(dose));
  }
  return history;
}

}  // namespace

std::string format_dose_log(const DoseHistory& history) {
  auto doses = nlohmann::json::array();
  for (const auto& dose : history.doses) {
    nlohmann::json entry{{"id", dose.id}, {"time", rfc3339(dose.time)}, {"ordered_g", dose.ordered_g}};
    if (dose.result) {
      entry["status"] = name(dose.result->status);
      entry["dispensed_g"] = dose.result->dispensed_g;
      entry["reason"] = dose.result->reason;
    }
    doses.push_back(std::move(entry));
  }
  return with_checksum(json_text({{"format", dose_log_format},
                                  {"complete_from", rfc3339(history.complete_from)},
                                  {"latest", rfc3339(history.latest)},
                                  {"doses", std::move(doses)}}) +
                       "\n");
}

Result<std::optional<DoseHistory>> parse_dose_log(std::string_view text) {
  if (!check_json_file_limits(text)) return std::nullopt;
  try {
    const auto root = nlohmann::json::parse(without_checksum(text).value());
    if (root.at("format") > dose_log_format && root.at("format").is_number()) {
      return fail("it was written by a newer pondwatch");
    }
    return history_from_json(root);
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  } catch (const std::bad_optional_access&) {
    return std::nullopt;
  }
}

Result<DoseHistory> load_dose_log(const Path& file, Time now) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) {
    log::info("{} is new: meals timed before now are refused.", file.string());
    return DoseHistory{now, now};
  }
  const auto history = parse_dose_log(read_file(file, 1 << 20).value_or(""));
  if (!history) return fail(history.error().during(file.string()));
  if (*history) return **history;

  // The file was written before every dose, so its date bounds them even if the clock has gone back as well.
  const auto from = std::max(now, Time{std::chrono::seconds{status.st_mtime + 1}});
  const Path kept = fmt::format("{}.damaged-{}", file.string(), to_epoch_ms(now));
  std::error_code ignored;  // The original stays until the new log replaces it, in case of a power cut.
  std::filesystem::copy_file(file, kept, ignored);
  log::error("{} is damaged, and is kept as {}. Meals timed before {} are refused.", file.string(),
             kept.filename().string(), rfc3339(from));
  return DoseHistory{from, from};
}

Result<> save_dose_log(const Path& file, const DoseHistory& history) {
  PONDWATCH_TRY(make_folder(file.parent_path()));
  return write_file(file, format_dose_log(history));
}

}  // namespace pondwatch
