#include <fmt/format.h>

#include "proto/base/strings.hpp"
#include "proto/codec/fields.hpp"

namespace pondwatch {
namespace codec {
namespace {

// Only what no farm can mean is refused here; the daemon questions what is merely unlikely. Stored records are read
// with these ranges too, so they may widen but never narrow.
constexpr Range stocked_range{1, 1e10};
constexpr Range count_range{0, 1e10};
constexpr Range weight_g_range{0.0001, 1e6};
constexpr Range mass_range{0, 1e10};
constexpr std::size_t max_lab_values = 200;

void read_body(const Fields& fields, record::Stocking& body) {
  body = {fields.required_number("count", stocked_range), fields.required_number("mean_weight_g", weight_g_range)};
}
Json write_body(const record::Stocking& body) {
  return {{"count", exact(body.count)}, {"mean_weight_g", exact(body.mean_weight_g)}};
}

void read_body(const Fields& fields, record::Weighing& body) {
  body = {fields.required_number("mean_weight_g", weight_g_range)};
}
Json write_body(const record::Weighing& body) { return {{"mean_weight_g", exact(body.mean_weight_g)}}; }

void read_body(const Fields& fields, record::Mortality& body) { body = {fields.required_number("count", count_range)}; }
Json write_body(const record::Mortality& body) { return {{"count", exact(body.count)}}; }

void read_body(const Fields& fields, record::Harvest& body) {
  body = {fields.required_number("weight_kg", mass_range), fields.number("mean_weight_g", weight_g_range),
          fields.flag("final").value_or(false)};
}
Json write_body(const record::Harvest& body) {
  return {{"weight_kg", exact(body.weight_kg)}, {"mean_weight_g", exact(body.mean_weight_g)}, {"final", body.final}};
}

void read_body(const Fields& fields, record::FeedEaten& body) { body = {fields.required_number("feed_g", mass_range)}; }
Json write_body(const record::FeedEaten& body) { return {{"feed_g", exact(body.feed_g)}}; }

void read_body(const Fields& fields, record::Tray& body) { body = {fields.required_number("leftover_pct", {0, 100})}; }
Json write_body(const record::Tray& body) { return {{"leftover_pct", exact(body.leftover_pct)}}; }

void read_body(const Fields& fields, record::Lab& body) {
  if (const auto values = fields.object("values")) {
    for (const auto& key : values->keys()) {
      if (key.empty() || key.size() > max_name_bytes || printable(key, max_name_bytes) != key) {
        values->reject(key, fmt::format("must be named in one line of 1 to {} bytes", max_name_bytes));
      }
      if (const auto value = values->number(key)) body.values[key] = *value;
    }
  }
  if (body.values.empty() || body.values.size() > max_lab_values) {
    fields.reject("values", fmt::format("must hold 1 to {} named numbers", max_lab_values));
  }
}
Json write_body(const record::Lab& body) {
  auto values = Json::object();
  for (const auto& [key, value] : body.values) values[key] = exact(value);
  return {{"values", values}};
}

void read_body(const Fields& fields, record::HandReading& body) {
  if (const auto values = fields.object("values")) {
    for (const auto& key : values->keys()) {
      if (const auto quantity = parse_measured_quantity(key)) {
        body.values[*quantity] = values->number(key);
      } else {
        values->reject(printable(key), fmt::format("is not one of {}", measured_quantity_names()));
      }
    }
  }
  if (!any_known(body.values)) fields.reject("values", "must hold a quantity such as do_mg_l");
}
Json write_body(const record::HandReading& body) {
  auto values = Json::object();
  for (const auto quantity : measured_quantities) {
    if (body.values[quantity]) values[std::string(name(quantity))] = exact(body.values[quantity]);
  }
  return {{"values", values}};
}

void read_body(const Fields& fields, record::Hold& body) {
  body = {fields.time("until"), fields.flag("release").value_or(false)};
}
Json write_body(const record::Hold& body) { return {{"until", timestamp(body.until)}, {"release", body.release}}; }

void read_body(const Fields& fields, record::Override& body) {
  body = {fields.required_number("amount_g", mass_range)};
}
Json write_body(const record::Override& body) { return {{"amount_g", exact(body.amount_g)}}; }

void read_body(const Fields& fields, record::Maintenance& body) {
  body = {fields.name("sensor"), fields.number("minutes", {0, 24 * 60}).value_or(body.minutes)};
}
Json write_body(const record::Maintenance& body) {
  return {{"sensor", body.sensor ? Json(*body.sensor) : Json()}, {"minutes", exact(body.minutes)}};
}

void read_body(const Fields& fields, record::Calibration& body) {
  body.sensor = fields.required_name("sensor");
  body.quantity =
      fields.require("quantity", fields.choice("quantity", parse_measured_quantity, measured_quantity_names()));
  for (const auto& point : fields.objects("points")) {
    constexpr Range point_range{-largest_value, largest_value};
    body.points.push_back(
        {point.required_number("measured", point_range), point.required_number("actual", point_range)});
  }
  // An empty list removes a correction, which a misspelt key must not do.
  if (fields.find("points") == nullptr) fields.reject("points", "is required");
  if (body.points.size() > 2) fields.reject("points", "must hold at most two points");
  if (body.points.size() == 2 && body.points[0].measured == body.points[1].measured) {
    fields.reject("points", "must have two different measured values");
  }
}
Json write_body(const record::Calibration& body) {
  auto points = Json::array();
  for (const auto& point : body.points)
    points.push_back({{"measured", exact(point.measured)}, {"actual", exact(point.actual)}});
  return {{"sensor", body.sensor}, {"quantity", name(body.quantity)}, {"points", points}};
}

void read_body(const Fields& fields, record::Dry& body) { body = {fields.flag("dry").value_or(true)}; }
Json write_body(const record::Dry& body) { return {{"dry", body.dry}}; }

void read_body(const Fields& fields, record::Retract& /*body*/) { (void)fields.required_name("corrects"); }
Json write_body(const record::Retract& /*body*/) { return Json::object(); }

void read_body(const Fields& /*fields*/, record::ClockIsRight& /*body*/) {}
Json write_body(const record::ClockIsRight& /*body*/) { return Json::object(); }

// Takes its list of types from the variant, so that a new one cannot be forgotten.
template <class... Bodies>
void read_typed_body(const Fields& fields, std::variant<Bodies...>& body) {
  const auto type = fields.required_name("type");
  const auto read_if_named = [&]<class Body>(Body candidate) {
    if (type != Body::type) return false;
    read_body(fields, candidate);
    body = std::move(candidate);
    return true;
  };
  const bool known = (read_if_named(Bodies{}) || ...);
  if (!known) fields.reject("type", fmt::format("must be one of: {}", fmt::join(std::array{Bodies::type...}, ", ")));
}

}  // namespace
}  // namespace codec

nlohmann::json as_json(const Record& record) {
  auto json = std::visit([](const auto& body) { return codec::write_body(body); }, record.body);
  std::erase_if(json.get_ref<codec::Json::object_t&>(), [](const auto& field) { return field.second.is_null(); });
  json["id"] = record.id;
  json["type"] = record.type();
  if (record.time) json["time"] = rfc3339(*record.time);
  if (!record.by.empty()) json["by"] = record.by;
  if (record.corrects) json["corrects"] = *record.corrects;
  if (record.confirmed) json["confirmed"] = true;
  if (!record.note.empty()) json["note"] = record.note;
  return json;
}

std::string encode(const Record& record) { return json_text(as_json(record)); }

Result<Record> decode_record(std::string_view payload) {
  return codec::Fields::decode(payload, [](const codec::Fields& fields) {
    Record record;
    record.id = fields.required_name("id");
    codec::read_typed_body(fields, record.body);
    record.time = fields.time("time");
    record.by = fields.name("by").value_or("");
    record.corrects = fields.name("corrects");
    record.confirmed = fields.flag("confirmed").value_or(false);
    record.note = fields.text("note", max_note_bytes).value_or("");
    return record;
  });
}

nlohmann::json as_json(const Receipt& receipt) {
  return {{"id", receipt.id}, {"verdict", name(receipt.verdict)}, {"message", receipt.message}};
}

std::string encode(const Receipt& receipt) { return json_text(as_json(receipt)); }

Result<Receipt> decode_receipt(std::string_view payload) {
  return codec::Fields::decode(payload, [](const codec::Fields& fields) {
    const auto verdict = fields.choice("verdict", parse_verdict, "accepted, questioned, duplicate or refused");
    return Receipt{fields.text("id").value_or(""), fields.require("verdict", verdict),
                   fields.text("message").value_or("")};
  });
}

}  // namespace pondwatch
