#include "service/cli/options.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {

std::string& config_file() {
  static std::string file = "/etc/pondwatch/pondwatch.toml";
  return file;
}

Option config_option() { return {"--config", &config_file(), "The farm's TOML config"}; }

std::vector<Option> with_reader_options(std::vector<Option> own, ReadOptions& target) {
  own.push_back({"--column", &target.columns, "Which column holds a field, as in do_mg_l=field3; may be repeated"});
  own.push_back({"--unit", &target.units, "A field's unit, as in do_mg_l=% or temperature_c=F; may be repeated"});
  own.push_back({"--sheet", &target.sheet, "The sheet of a workbook that has several"});
  own.push_back({"--date-format", &target.date_format, "dmy, mdy, ymd, or a pattern such as \"%d/%m/%Y %H:%M\""});
  own.push_back({"--timezone", &target.timezone, "The zone of times without an offset, such as Asia/Kolkata"});
  own.push_back(
      {"--encoding", &target.encoding, "The file's encoding if it is not UTF-8, such as WINDOWS-1252 or GB18030"});
  return own;
}

Result<Time> parse_typed_time(std::string_view text, const Zone& zone) {
  if (const auto exact = parse_rfc3339(text)) return *exact;
  for (const auto* rest : {"Z", ":00Z", " 00:00:00Z"}) {
    if (const auto local = parse_rfc3339(std::string(text) + rest)) {
      return zone.to_utc(LocalTime{local->time_since_epoch()});
    }
  }
  return bad_input(R"("{}" is not a time; write it as 2026-03-01 or "2026-03-01 06:00")", printable(text));
}

}  // namespace pondwatch
