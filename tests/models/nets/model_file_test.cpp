#include "models/common/model_file.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "proto/base/random.hpp"
#include "tests/support/support.hpp"

namespace pondwatch {
namespace {

using testing::HasSubstr;

ModelFile doubling_model() {
  ModelFile model{ModelKind::yield, "池塘 \"one\" [[[[[[[[[[", {"area"}, {{0, NAN}, {10, NAN}}, {{"seed", "1"}}};
  model.payload.arrays["values"] = {0.1, -0.0, 1e300, NAN};
  model.payload.texts["tree"] = "{\"a\":\n1}\\";
  model.payload.set_number("factor", 2);
  model.checks = {{{3}, {6}}};
  return model;
}

std::string edited_model(std::string_view from, std::string_view to) {
  std::string text = serialise_model(doubling_model());
  return text.replace(text.find(from), from.size(), to);
}

std::string model_refusal(std::string_view text, ModelKind kind = ModelKind::yield) {
  const auto model = parse_model(text, kind);
  return !model && model.error().bad_input ? model.error().message : "not refused as bad input";
}

TEST(ModelFile, ComesBackFromDiskAsItWas) {
  const test::TempFolder folder;
  test::must(save_model_file(folder / "m.json", doubling_model()));
  const auto model = test::must(load_model_file(folder / "m.json", ModelKind::yield));
  EXPECT_EQ(serialise_model(model), serialise_model(doubling_model()));
  EXPECT_EQ(model.name, doubling_model().name);
  EXPECT_THAT(model.payload.arrays.at("values"), testing::ElementsAre(0.1, 0, 1e300, testing::IsNan()));
}

TEST(ModelFile, SurvivesAnEditorsLineEndsAndByteOrderMark) {
  EXPECT_TRUE(parse_model("\xEF\xBB\xBF" + edited_model(",\n", " ,\r\n  "), ModelKind::yield));
}

TEST(ModelFile, SaysWhyItIsRefused) {
  EXPECT_THAT(model_refusal(edited_model("\"version\":1", "\"version\":2")), HasSubstr("version 2, newer"));
  EXPECT_THAT(model_refusal(edited_model("0.1", "0.2")), HasSubstr("checksum"));
  EXPECT_THAT(model_refusal(serialise_model(doubling_model()), ModelKind::feed), HasSubstr("kind 'yield'"));
  EXPECT_THAT(model_refusal(edited_model("\"version\":1", "\"version\":[]")), HasSubstr("damaged"));
  EXPECT_THAT(model_refusal("{\"format\":7}"), HasSubstr("not a pondwatch model"));
  EXPECT_THAT(model_refusal("[1]"), HasSubstr("not a pondwatch model"));
  EXPECT_THAT(model_refusal(""), HasSubstr("cut short"));
  EXPECT_THAT(model_refusal(std::string(1'000'000, '[')), HasSubstr("nests deeper"));
  EXPECT_TRUE(load_model_file("no/such/model.json", ModelKind::yield).error().bad_input);
}

std::string json_list_of(std::string_view item, std::size_t count) {
  std::string text = "[";
  for (std::size_t i = 1; i < count; ++i) text.append(item).append(",");
  return text.append(item).append("]");
}

TEST(ModelFile, OnePastALimitIsRefusedBeforeItIsParsed) {
  const auto zeros = json_list_of("0", 1'000'001);
  const std::string blanks((16 << 20) + 1, ' ');
  for (const auto kind : {ModelKind::alert, ModelKind::feed, ModelKind::bloom, ModelKind::yield}) {
    EXPECT_THAT(model_refusal(zeros, kind), HasSubstr("at most 1000000 values"));
    EXPECT_THAT(model_refusal(blanks, kind), HasSubstr("at most 16 MiB"));
  }
  EXPECT_THAT(model_refusal(std::string(6'500'001, ','), ModelKind::grounds), HasSubstr("at most 6500000 values"));
  EXPECT_THAT(model_refusal(blanks + blanks, ModelKind::grounds), HasSubstr("at most 32 MiB"));
  EXPECT_THAT(model_refusal(json_list_of("\"\"", 100'000)), HasSubstr("over 100000 arrays, objects and texts"));
  EXPECT_THAT(model_refusal(std::string(6'500'000, ','), ModelKind::grounds), HasSubstr("not JSON")) << "within them";
}

TEST(ModelFile, NoDamagedByteOrCutChangesTheModelUnnoticed) {
  const std::string text = serialise_model(doubling_model());
  SeededRandom random(1);
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    ASSERT_FALSE(parse_model(text.substr(0, at), ModelKind::yield)) << at;
    std::string damaged = text;
    damaged[at] = static_cast<char>(random.below(256));
    const auto model = parse_model(damaged, ModelKind::yield);
    ASSERT_TRUE(!model || serialise_model(*model) == text) << damaged;
  }
}

TEST(ModelFile, ChecksCatchAModelThatAnswersDifferently) {
  const auto times = [](double factor) {
    return [factor](std::span<const double> input) { return std::vector{factor * input[0]}; };
  };
  auto model = doubling_model();
  EXPECT_TRUE(replay_checks(model, 1, times(2)));
  EXPECT_THAT(replay_checks(model, 1, times(3)).error().message, HasSubstr("answers 9 where it answered 6"));
  EXPECT_FALSE(replay_checks(model, 1, times(NAN)));
  EXPECT_THAT(replay_checks(model, 2, times(2)).error().message, HasSubstr("1 inputs instead of 2"));
  model.checks.clear();
  EXPECT_FALSE(replay_checks(model, 1, times(2)));
}

TEST(ModelPayload, ErrorsNameTheKey) {
  const auto payload = doubling_model().payload;
  EXPECT_EQ(payload.integer("factor", 1, 2).value(), 2);
  EXPECT_THAT(payload.integer("factor", 3, 4).error().message, HasSubstr("'factor' should be a whole number from 3"));
  EXPECT_THAT(payload.floats("values", 4).error().message, HasSubstr("not a finite number"));
  EXPECT_THAT(payload.text("forest").error().message, HasSubstr("no 'forest'"));
}

TEST(MinMaxScaler, SkipsMissingValuesAndConstantColumns) {
  MinMaxScaler scaler;
  scaler.observe(std::vector<double>{2, 5, NAN});
  scaler.observe(std::vector<double>{NAN, 5, NAN});
  scaler.observe(std::vector<double>{6, 5, NAN});
  EXPECT_EQ(scaler.scale(0, 8), 1.5);
  EXPECT_EQ(scaler.unscale(0, 0.25), 3);
  EXPECT_EQ(scaler.scale(1, 9), 0);
  EXPECT_EQ(scaler.scale(2, 9), 0);
  EXPECT_THAT(scaler.scale(0, NAN), testing::IsNan());
}

TEST(SeededRandom, FollowsTheStandardsSequenceAndShufflesFairly) {
  SeededRandom random(5489);
  for (int i = 1; i < 10'000; ++i) random.bits();
  EXPECT_EQ(random.bits(), 9981545732273789042U);
  std::map<std::vector<int>, int> orders;
  for (int round = 0; round < 6000; ++round) {
    std::vector items{1, 2, 3};
    random.shuffle(items);
    ++orders[items];
  }
  EXPECT_EQ(orders.size(), 6U);
  for (const auto& [order, count] : orders) EXPECT_NEAR(count, 1000, 100);
}

}  // namespace
}  // namespace pondwatch
