// A model whose file is whole but holds nonsense is refused, or runs its checks without harm.
//
// Real files are too large to parse for each try, and changed bytes would nearly all land in the weights. So the input
// is a list of edits to a parsed file: a byte for its kind, then five bytes an edit.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <span>
#include <vector>

#include "models/alert/alert_model.hpp"
#include "models/feed/feed_model.hpp"
#include "models/planning/bloom.hpp"
#include "models/planning/grounds.hpp"
#include "models/planning/yield.hpp"

namespace pondwatch {
namespace {

// Relative to the repository. The planning models were trained on docs/examples.
ModelFile sound_model(std::size_t choice) {
  static const std::array models{load_model_file("models/alert/builtin.json", ModelKind::alert).value(),
                                 load_model_file("models/feed/builtin.json", ModelKind::feed).value(),
                                 load_model_file("tests/fuzz/models/bloom.json", ModelKind::bloom).value(),
                                 load_model_file("tests/fuzz/models/yield.json", ModelKind::yield).value(),
                                 load_model_file("tests/fuzz/models/grounds.json", ModelKind::grounds).value()};
  return models[choice % models.size()];
}

struct ModelEdit {
  std::size_t action;
  std::size_t field;
  std::size_t position;
  std::size_t value;

  // Half are small counts and indices, and half are extremes.
  [[nodiscard]] double number() const {
    constexpr std::array extremes{-1.0, 0.5, 255.0, 1e3, 65536.0, 2147483648.0, 1e19, 3e38, 1e300, -1e300, 1e-300, 0.0};
    if (value == 255) return NAN;
    return value < 128 ? static_cast<double>(value % 40) : extremes[value % extremes.size()];
  }
};

std::vector<double>& array_to_edit(ModelFile& file, std::size_t field) {
  std::vector<std::vector<double>*> arrays{&file.scaling.low, &file.scaling.high};
  for (auto& [key, array] : file.payload.arrays) arrays.push_back(&array);
  for (auto& check : file.checks) arrays.push_back(&check.input);
  return *arrays[field % arrays.size()];
}

template <class Container>
auto item_to_edit(Container& items, std::size_t field) {
  return std::next(items.begin(), static_cast<std::ptrdiff_t>(field % items.size()));
}

void edit_model(ModelFile& file, const ModelEdit& edit) {
  auto& [arrays, texts] = file.payload;
  auto& array = array_to_edit(file, edit.field);
  const auto action = edit.action % 16;
  if (action == 0) {
    array.resize(edit.position % (array.size() + 2));
  } else if (action == 1) {
    array.assign(array.size(), edit.number());
  } else if (action == 2 && !arrays.empty()) {
    arrays.erase(item_to_edit(arrays, edit.field));
  } else if (action == 3 && !texts.empty()) {
    auto& text = item_to_edit(texts, edit.field)->second;
    text.resize(edit.position % (text.size() + 2), static_cast<char>(edit.value % 128));
  } else if (action == 4) {
    file.inputs.resize(edit.position % (file.inputs.size() + 2), "month");
  } else if (!array.empty()) {
    array[edit.position % array.size()] = edit.number();
  }
}

bool loads_or_is_refused(const ModelFile& file) {
  const auto sound = [](const auto& model) { return model || model.error().bad_input; };
  switch (file.kind) {
    case ModelKind::alert:
      return sound(alert::AlertModel::from_file(file));
    case ModelKind::feed:
      return sound(open_feed_model(file));
    case ModelKind::bloom:
      return sound(planning::BloomModel::from_file(file));
    case ModelKind::yield:
      return sound(planning::YieldModel::from_file(file));
    case ModelKind::grounds:
      return sound(planning::GroundsModel::from_file(file));
  }
  return false;
}

bool model_payload_holds(std::span<const std::uint8_t> bytes) {
  if (bytes.empty()) return true;
  auto file = sound_model(bytes[0]);
  for (bytes = bytes.subspan(1); bytes.size() >= 5; bytes = bytes.subspan(5)) {
    edit_model(file, {bytes[0], bytes[1], bytes[2] + std::size_t{256} * bytes[3], bytes[4]});
  }
  // The parser lets no other through.
  file.scaling.high.resize(file.scaling.low.size());
  return loads_or_is_refused(file);
}

}  // namespace
}  // namespace pondwatch

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!pondwatch::model_payload_holds({data, size})) std::abort();
  return 0;
}
