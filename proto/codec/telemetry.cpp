#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "proto/base/strings.hpp"
#include "proto/codec/fields.hpp"
#include "proto/codec/payload.hpp"

namespace pondwatch {
namespace codec {
namespace {

constexpr std::size_t max_faults = 16;
constexpr std::size_t max_fault_bytes = 400;

// Any JSON value, as far as telemetry cares.
struct Scalar {
  enum class Kind : std::uint8_t { absent, null, number, text, other };
  Kind kind = Kind::absent;
  double number = 0;
  std::optional<std::int64_t> whole;
  std::string text;

  [[nodiscard]] bool given() const { return kind > Kind::null; }
};

// Collects the keys of a reading while nlohmann parses, without building a document. The last of a repeated key counts.
class TelemetryEvents {
 public:
  using Kind = Scalar::Kind;
  struct RawFault {
    Scalar quantity;
    Scalar reason;
    Scalar value;
  };

  bool is_object = false;
  bool lists_faults = false;
  std::string_view failure;
  Scalar time, sensor, boot, seq;
  PerQuantity<Scalar> values;
  std::vector<RawFault> faults;
  std::set<Note> notes;

  bool null() { return put({Kind::null}); }
  bool boolean(bool /*value*/) { return put({Kind::other}); }
  bool binary(Json::binary_t& /*value*/) { return put({Kind::other}); }
  bool string(std::string& value) {
    if (const auto note = in_notes_ && depth_ == 2 ? parse_note(value) : std::nullopt) notes.insert(*note);
    return target_ == nullptr || put({Kind::text, 0, std::nullopt, value});
  }
  bool number_integer(std::int64_t value) { return put({Kind::number, static_cast<double>(value), value}); }
  bool number_unsigned(std::uint64_t value) {
    if (std::in_range<std::int64_t>(value)) return number_integer(static_cast<std::int64_t>(value));
    return number_float(static_cast<double>(value), std::to_string(value));
  }
  bool number_float(double value, const std::string& written) {
    const bool whole = std::abs(value) < 1e15 && value == std::trunc(value);
    return put({Kind::number, value, whole ? std::optional(static_cast<std::int64_t>(value)) : std::nullopt, written});
  }

  bool start_object(std::size_t /*size*/) {
    if (depth_ == 0) is_object = true;
    if (depth_ == 2) in_fault_ = in_faults_ && faults.size() < max_faults;
    if (depth_ == 2 && in_fault_) faults.emplace_back();
    return descend();
  }
  bool start_array(std::size_t /*size*/) {
    if (depth_ == 1 && in_faults_) lists_faults = true;
    return descend();
  }
  bool end_object() { return --depth_ >= 0; }
  bool end_array() { return --depth_ >= 0; }

  bool key(std::string& word) {
    const std::string_view name = word;
    if (depth_ == 1) {
      in_faults_ = name == "faults";
      in_notes_ = name == "notes";
      target_ = top_level(name);
    } else if (depth_ == 3 && in_fault_) {
      target_ = in_last_fault(name);
    }
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) {
    failure = parse_failure_reason(error);
    return false;
  }

 private:
  Scalar* top_level(std::string_view name) {
    if (name == "time") return &time;
    if (name == "sensor") return &sensor;
    if (name == "boot") return &boot;
    if (name == "seq") return &seq;
    const auto quantity = parse_measured_quantity(name);
    return quantity ? &values[*quantity] : nullptr;
  }
  Scalar* in_last_fault(std::string_view name) {
    if (name == "quantity") return &faults.back().quantity;
    if (name == "reason") return &faults.back().reason;
    return name == "value" ? &faults.back().value : nullptr;
  }
  bool put(Scalar value) {
    if (target_ != nullptr) *std::exchange(target_, nullptr) = std::move(value);
    return true;
  }
  bool descend() {
    ++depth_;
    return put({Kind::other});
  }

  int depth_ = 0;
  bool in_faults_ = false;
  bool in_fault_ = false;
  bool in_notes_ = false;
  Scalar* target_ = nullptr;  // Where the next value goes.
};

// FNV-1a. Part of stored identities, so unlike std::hash it may never change.
std::uint32_t name_hash(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return hash;
}

// A number counts as it was written.
std::string as_written(const Scalar& value) { return value.whole ? std::to_string(*value.whole) : value.text; }

std::optional<std::string> as_name(const Scalar& value) {
  const auto text = as_written(value);
  return text.empty() ? std::nullopt : std::optional(bounded_name(text));
}

void take_identity(const TelemetryEvents& events, Reading& reading, std::string_view& remark) {
  auto sensor = as_name(events.sensor);
  reading.time = parse_device_time(as_written(events.time));
  reading.boot = as_name(events.boot);
  if (events.seq.whole >= 0) reading.seq = events.seq.whole;
  if (events.seq.given() && !reading.seq) remark = "unusable seq";
  if (events.boot.given() && !reading.boot) remark = "unusable boot";
  if (events.sensor.given() && !sensor) remark = "unusable sensor";
  if (events.time.given() && !reading.time) remark = "unusable time";
  if (sensor) {
    reading.sensor = std::move(*sensor);
  } else {
    reading.boot.reset();  // Sequence numbers of devices without a name cannot be told apart.
  }
}

void take_values(const TelemetryEvents& events, Reading& reading) {
  // Beside real values, null is a probe that is not fitted. With none, it is how JavaScript writes a failed read.
  const bool only_nulls = events.faults.empty() && std::ranges::none_of(events.values.items, &Scalar::given);
  for (const auto quantity : measured_quantities) {
    const auto& value = events.values[quantity];
    if (value.kind == Scalar::Kind::number) {
      reading.values[quantity] = value.number;
    } else if (value.kind == Scalar::Kind::text) {
      reading.faults.push_back({quantity, fmt::format("not a number: \"{}\"", printable(value.text, 24))});
    } else if (value.kind == Scalar::Kind::other) {
      reading.faults.push_back({quantity, "not a number"});
    } else if (value.kind == Scalar::Kind::null && only_nulls) {
      reading.faults.push_back({quantity, "no value"});
    }
  }
  screen(reading);
  for (const auto& fault : events.faults) {
    const auto quantity = parse_quantity(fault.quantity.text);
    const bool ours = quantity || !fault.quantity.given();  // A fault of, say, turbidity is not the whole device's.
    if (ours && reading.faults.size() < max_faults) {
      const auto value = fault.value.kind == Scalar::Kind::number ? std::optional(fault.value.number) : std::nullopt;
      reading.faults.push_back({quantity, clip(fault.reason.text, max_fault_bytes), value});
    }
  }
}

Result<Reading> read_telemetry(std::string_view payload, std::string_view& remark) {
  TelemetryEvents events;
  if (!Json::sax_parse(payload, &events)) {
    if (const auto repaired = quote_non_finite(payload)) return read_telemetry(*repaired, remark);
    return bad_input("{}", events.failure);
  }
  if (!events.is_object) return bad_input("not a JSON object");
  Reading reading;
  take_values(events, reading);
  if (!any_known(reading.values) && reading.faults.empty() && !events.lists_faults) {
    return bad_input("no known quantity");
  }
  take_identity(events, reading, remark);
  reading.notes = std::move(events.notes);
  return reading;
}

std::string json_string(const std::string& text) {
  const auto plain = [](unsigned char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  return std::ranges::all_of(text, plain) ? '"' + text + '"' : json_text(text);
}

std::optional<SeqRange> as_range(const Json& pair) {
  const auto is_seq = [](const Json& value) { return value.is_number_unsigned() && value.get<std::int64_t>() >= 0; };
  if (!pair.is_array() || pair.size() != 2 || !is_seq(pair[0]) || !is_seq(pair[1])) return std::nullopt;
  const SeqRange range{pair[0].get<std::int64_t>(), pair[1].get<std::int64_t>()};
  return range.first <= range.last ? std::optional(range) : std::nullopt;
}

}  // namespace
}  // namespace codec

std::string bounded_name(std::string_view name) {
  auto clipped = codec::clip(name, max_name_bytes);
  if (clipped == name) return clipped;
  return fmt::format("{}~{:08x}", codec::clip(name, max_name_bytes - 9), codec::name_hash(name));
}

std::optional<Time> parse_device_time(std::string_view text) {
  if (const auto time = codec::parse_time(text)) return time;
  const double number = parse_finite(text).value_or(0);
  const double milliseconds = number < 1e11 ? number * 1000 : number;
  if (milliseconds < 1e12 || milliseconds > 1e13) return std::nullopt;
  return from_epoch_ms(std::llround(milliseconds));
}

Result<Reading> decode_reading(std::string_view payload, std::string_view* remark) {
  PONDWATCH_TRY(codec::check_limits(payload));
  std::string_view unwanted;
  return codec::read_telemetry(payload, remark == nullptr ? unwanted : *remark);
}

// Written directly, since building a document would take several times as long.
std::string encode(const Reading& reading) {
  std::string text = "{";
  const auto out = std::back_inserter(text);
  if (reading.time) fmt::format_to(out, R"("time":"{}",)", rfc3339(*reading.time));
  fmt::format_to(out, R"("sensor":{})", codec::json_string(reading.sensor));
  if (reading.boot) fmt::format_to(out, R"(,"boot":{})", codec::json_string(*reading.boot));
  if (reading.seq) fmt::format_to(out, R"(,"seq":{})", *reading.seq);
  for (const auto quantity : measured_quantities) {
    const auto value = reading.values[quantity];
    if (!value) continue;
    const std::string_view quote = std::isfinite(*value) ? "" : "\"";  // JSON has no number for NaN or infinity.
    fmt::format_to(out, R"(,"{}":{}{}{})", name(quantity), quote, *value, quote);
  }
  if (!reading.faults.empty() || !any_known(reading.values)) {
    auto faults = codec::Json::array();
    for (const auto& fault : reading.faults) {
      auto& entry = faults.emplace_back(codec::Json{{"reason", fault.reason}});
      if (fault.quantity) entry["quantity"] = name(*fault.quantity);
      if (fault.value) entry["value"] = *fault.value;
    }
    fmt::format_to(out, R"(,"faults":{})", json_text(faults));
  }
  if (!reading.notes.empty()) {
    auto notes = codec::Json::array();
    for (const auto note : reading.notes) notes.push_back(name(note));
    fmt::format_to(out, R"(,"notes":{})", json_text(notes));
  }
  return text += '}';
}

std::string encode(const TelemetryAck& ack) {
  std::string ranges;
  for (const auto& range : ack.stored)
    ranges += fmt::format("{}[{},{}]", ranges.empty() ? "" : ",", range.first, range.last);
  return fmt::format(R"({{"sensor":{},"boot":{},"stored":[{}]}})", codec::json_string(ack.sensor),
                     codec::json_string(ack.boot), ranges);
}

Result<TelemetryAck> decode_telemetry_ack(std::string_view payload) {
  return codec::Fields::decode(payload, [](const codec::Fields& fields) {
    TelemetryAck ack{fields.required_name("sensor"), fields.required_name("boot")};
    const auto* stored = fields.find("stored");
    const bool listed = stored != nullptr && stored->is_array();
    for (std::size_t i = 0; listed && i < stored->size(); ++i) {
      if (const auto range = codec::as_range((*stored)[i])) ack.stored.push_back(*range);
    }
    if (!listed || ack.stored.size() != stored->size())
      fields.reject("stored", "must be a list of [first, last] ranges");
    return ack;
  });
}

}  // namespace pondwatch
