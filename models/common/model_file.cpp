#include "models/common/model_file.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "proto/base/json_nesting.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

using ModelJson = nlohmann::json;

constexpr std::array<std::string_view, 5> model_kind_names{"alert", "feed", "bloom", "yield", "grounds"};
constexpr std::string_view model_format_name = "pondwatch-model";
constexpr int model_nesting_limit = 8;
constexpr std::size_t model_part_limit = 100'000;

struct ModelSizeLimit {
  std::size_t bytes;
  std::size_t values;
};

// A grounds model holds its training table: up to a million rows of six numbers. Of the others, training makes at most
// a bloom model's two sets of 1,200 trees, which are 610,000 numbers in 6.4 MB.
ModelSizeLimit size_limit_of(ModelKind kind) {
  return kind == ModelKind::grounds ? ModelSizeLimit{32 << 20, 6'500'000} : ModelSizeLimit{16 << 20, 1'000'000};
}

// Before parsing, which needs up to 50 bytes for a number and more for anything else.
Result<> check_model_limits(std::string_view text, ModelKind kind) {
  const auto limit = size_limit_of(kind);
  if (text.size() > limit.bytes) {
    return bad_input("a model file of kind '{}' may hold at most {} MiB", name(kind), limit.bytes >> 20U);
  }
  const auto nesting = measure_json_nesting(text);
  if (nesting.depth > model_nesting_limit || nesting.containers + nesting.texts > model_part_limit) {
    return bad_input(
        "this is not a pondwatch model file: it nests deeper than {} levels or has over {} arrays, objects and texts",
        model_nesting_limit, model_part_limit);
  }
  if (nesting.values > limit.values) {
    return bad_input("a model file of kind '{}' may hold at most {} values", name(kind), limit.values);
  }
  return {};
}

std::string compact_model_json(const ModelJson& json) {
  return json.dump(-1, ' ', false, ModelJson::error_handler_t::replace);
}

// Over the compact form with sorted keys, so that other line ends or indentation do no harm.
std::string model_checksum(const ModelJson& json) {
  const std::string text = compact_model_json(json);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("sha256:{:02x}", fmt::join(digest, ""));
}

// JSON has no NaN; it is written as null.
std::vector<double> model_numbers(const ModelJson& array) {
  std::vector<double> values;
  values.reserve(array.size());
  for (const auto& item : array.get_ref<const ModelJson::array_t&>()) {
    values.push_back(item.is_null() ? NAN : item.get<double>());
  }
  return values;
}

// Throws ModelJson::exception where a field is missing or of another type.
ModelFile read_model_fields(const ModelJson& json, ModelKind kind) {
  ModelFile model;
  model.kind = kind;
  json.at("name").get_to(model.name);
  json.at("inputs").get_to(model.inputs);
  json.at("provenance").get_to(model.provenance);
  model.scaling = {model_numbers(json.at("scaling").at("low")), model_numbers(json.at("scaling").at("high"))};
  json.at("payload").at("texts").get_to(model.payload.texts);
  for (const auto& [key, array] : json.at("payload").at("arrays").get_ref<const ModelJson::object_t&>()) {
    model.payload.arrays[key] = model_numbers(array);
  }
  for (const auto& check : json.at("checks")) {
    model.checks.push_back({model_numbers(check.at("input")), model_numbers(check.at("output"))});
  }
  return model;
}

Failure damaged_model(std::string_view cause) {
  return bad_input("the model file is damaged ({}); restore it from a copy or train it again", cause);
}

Result<ModelFile> open_model_envelope(ModelJson& json, ModelKind kind) {
  if (!json.is_object() || json["format"] != model_format_name) {
    return bad_input("this is not a pondwatch model file; `pondwatch train {}` makes one", name(kind));
  }
  const double version = json.at("version").get<double>();
  if (version > model_format_version) {
    return bad_input("the model file has format version {}, newer than this pondwatch reads ({}); upgrade pondwatch",
                     version, model_format_version);
  }
  const auto checksum = json.at("checksum").get<std::string>();
  json.erase("checksum");
  if (checksum != model_checksum(json)) return damaged_model("its checksum does not match");
  const auto found_kind = json.at("kind").get<std::string>();
  if (found_kind != name(kind)) {
    return bad_input("the model is of kind '{}', but kind '{}' is needed here", printable(found_kind), name(kind));
  }
  auto model = read_model_fields(json, kind);
  if (model.scaling.low.size() != model.scaling.high.size()) return damaged_model("its scaling is incomplete");
  return model;
}

}  // namespace

std::string_view name(ModelKind kind) { return model_kind_names.at(static_cast<std::size_t>(kind)); }

std::string serialise_model(const ModelFile& model) {
  ModelJson json;
  json["format"] = model_format_name;
  json["version"] = model_format_version;
  json["kind"] = name(model.kind);
  json["name"] = model.name;
  json["inputs"] = model.inputs;
  json["scaling"]["low"] = model.scaling.low;
  json["scaling"]["high"] = model.scaling.high;
  json["provenance"] = model.provenance;
  json["payload"]["arrays"] = model.payload.arrays;
  json["payload"]["texts"] = model.payload.texts;
  json["checks"] = ModelJson::array();
  for (const auto& check : model.checks) json["checks"].push_back({{"input", check.input}, {"output", check.output}});
  json["checksum"] = model_checksum(json);

  // A line a field, the short ones first, so that `head` tells what a file is.
  std::string text;
  for (const char* key :
       {"format", "version", "kind", "name", "provenance", "inputs", "checksum", "scaling", "checks", "payload"}) {
    text += fmt::format("{}\"{}\":{}", text.empty() ? "{" : ",\n", key, compact_model_json(json[key]));
  }
  return text + "}\n";
}

Result<ModelFile> parse_model(std::string_view text, ModelKind kind) {
  PONDWATCH_TRY(check_model_limits(text, kind));
  auto json = ModelJson::parse(text, nullptr, false);
  if (json.is_discarded()) return damaged_model("it is cut short, or is not JSON");
  try {
    return open_model_envelope(json, kind);
  } catch (const ModelJson::exception& error) {
    const std::string_view what = error.what();
    return damaged_model(printable(what.substr(what.find(' ') + 1)));
  }
}

Result<> save_model_file(const Path& path, const ModelFile& model) {
  const std::string text = serialise_model(model);
  // A file that would not load must not replace one that does.
  if (const auto read = parse_model(text, model.kind); !read) return fail(read.error().during(path.string()));
  return write_file(path, text);
}

Result<ModelFile> load_model_file(const Path& path, ModelKind kind) {
  const auto text = PONDWATCH_TRY(read_file(path, size_limit_of(kind).bytes));
  auto model = parse_model(text, kind);
  if (!model) return fail(model.error().during(path.string()));
  return model;
}

Result<> replay_checks(const ModelFile& model, std::size_t input_size, const ModelFunction& run, double tolerance) {
  if (model.checks.empty() || model.checks.size() > model_check_limit) {
    return damaged_model(fmt::format("it has {} checks instead of 1 to {}", model.checks.size(), model_check_limit));
  }
  for (const auto& check : model.checks) {
    if (check.input.size() != input_size) {
      return damaged_model(fmt::format("a check has {} inputs instead of {}", check.input.size(), input_size));
    }
    const auto output = run(check.input);
    if (output.size() != check.output.size()) {
      return damaged_model(fmt::format("a check has {} outputs instead of {}", check.output.size(), output.size()));
    }
    for (std::size_t i = 0; i < output.size(); ++i) {
      const double expected = check.output[i];
      if (!(std::abs(output[i] - expected) <= tolerance * (1 + std::abs(expected)))) {
        return damaged_model(fmt::format("it answers {:.6g} where it answered {:.6g} when saved", output[i], expected));
      }
    }
  }
  return {};
}

}  // namespace pondwatch
