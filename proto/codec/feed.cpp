#include "proto/codec/fields.hpp"
#include "proto/codec/payload.hpp"

namespace pondwatch {
namespace codec {
namespace {

constexpr Range grams_range{0, 1e12};

Json write_adjustments(const std::vector<Adjustment>& adjustments) {
  auto list = Json::array();
  for (const auto& step : adjustments) list.push_back({{"reason", step.reason}, {"factor", exact(step.factor)}});
  return list;
}

// The fields that an ordered meal and a planned one share.
template <class Ration>
Json write_ration(const Ration& ration) {
  return {{"time", rfc3339(ration.time)},
          {"amount_g", exact(ration.amount_g)},
          {"basis", ration.basis},
          {"table_g", exact(ration.table_g)},
          {"predicted_g", exact(ration.predicted_g)},
          {"adjustments", write_adjustments(ration.adjustments)}};
}

template <class Ration>
Ration read_ration(const Fields& fields) {
  Ration ration;
  ration.time = fields.time("time").value_or(Time{});
  ration.amount_g = fields.required_number("amount_g", grams_range);
  ration.basis = fields.text("basis").value_or("");
  ration.table_g = fields.number("table_g").value_or(0);
  ration.predicted_g = fields.number("predicted_g");
  for (const auto& step : fields.objects("adjustments")) {
    ration.adjustments.push_back({step.text("reason").value_or(""), step.number("factor").value_or(1)});
  }
  return ration;
}

FeedCommand read_feed_command(const Fields& fields) {
  auto command = read_ration<FeedCommand>(fields);
  command.id = fields.required_name("id", max_id_bytes);
  command.expires = fields.required_time("expires");
  if (const auto inputs = fields.object("inputs")) {
    command.inputs =
        RationInputs{inputs->required_number("count"), inputs->required_number("mean_weight_g"),
                     inputs->number("temperature_c"), inputs->number("do_mg_l"), inputs->number("day_share", {0, 1})};
    command.inputs->dose = inputs->flag("dose").value_or(false);
    if (command.inputs->dose) command.inputs->meal_start = inputs->required_time("meal_start");
  }
  return command;
}

FeedResult read_feed_result(const Fields& fields) {
  FeedResult result;
  result.id = fields.required_name("id", max_id_bytes);
  result.status = fields.require("status", fields.choice("status", parse_feed_status,
                                                         "dispensed, partial, duplicate, expired, refused or failed"));
  const bool moved = result.status == FeedStatus::dispensed || result.status == FeedStatus::partial;
  const auto grams = fields.number("dispensed_g", grams_range);
  result.dispensed_g = moved ? fields.require("dispensed_g", grams) : grams.value_or(0);
  result.reason = clip(fields.text("reason").value_or(""), max_note_bytes);
  return result;
}

}  // namespace

// No feeder acts on it, so an absurd amount need not spoil the state that holds it.
NextMeal read_next_meal(const Fields& fields) { return read_ration<NextMeal>(fields.without_ranges()); }

}  // namespace codec

nlohmann::json as_json(const NextMeal& meal) {
  auto json = codec::write_ration(meal);
  json["amount_g"] = codec::rounded(meal.amount_g, 1);
  json["table_g"] = codec::rounded(meal.table_g, 1);
  json["predicted_g"] = codec::rounded(meal.predicted_g, 1);
  return json;
}

nlohmann::json as_json(const FeedCommand& command) {
  auto json = codec::write_ration(command);
  json["id"] = command.id;
  json["expires"] = rfc3339(command.expires);
  if (const auto& inputs = command.inputs) {
    json["inputs"] = {{"count", codec::exact(inputs->count)},
                      {"mean_weight_g", codec::exact(inputs->mean_weight_g)},
                      {"temperature_c", codec::exact(inputs->temperature_c)},
                      {"do_mg_l", codec::exact(inputs->do_mg_l)}};
    if (inputs->day_share) json["inputs"]["day_share"] = codec::exact(inputs->day_share);
    if (inputs->dose) json["inputs"].update({{"dose", true}, {"meal_start", rfc3339(inputs->meal_start)}});
  }
  return json;
}

std::string encode(const FeedCommand& command) { return json_text(as_json(command)); }

Result<FeedCommand> decode_feed_command(std::string_view payload) {
  return codec::Fields::decode(payload, codec::read_feed_command);
}

Result<FeedCommand> decode_stored_feed_command(std::string_view json) {
  return codec::Fields::decode_stored(json, codec::read_feed_command);
}

nlohmann::json as_json(const FeedResult& result) {
  return {{"id", result.id},
          {"status", name(result.status)},
          {"dispensed_g", codec::exact(result.dispensed_g)},
          {"reason", result.reason}};
}

std::string encode(const FeedResult& result) { return json_text(as_json(result)); }

Result<FeedResult> decode_feed_result(std::string_view payload) {
  return codec::Fields::decode(payload, codec::read_feed_result);
}

Result<FeedResult> decode_stored_feed_result(std::string_view json) {
  return codec::Fields::decode_stored(json, codec::read_feed_result);
}

}  // namespace pondwatch
