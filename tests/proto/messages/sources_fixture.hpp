#pragma once

#include <gmock/gmock.h>

#include "proto/devices/decoder.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {

inline constexpr Time uplink_time = from_epoch_ms(1777876200000);  // 2026-05-04T06:30:00Z

// A pond with one source, whose messages arrive a minute after `uplink_time`.
class Sources : public ::testing::Test {
 protected:
  Result<> try_configure(std::string_view format, std::string_view topic, std::string_view keys = "") {
    const auto root =
        must(Section::parse(fmt::format("[farm]\nid = 'farm'\n{}\n[[ponds]]\nid = 'p1'\nspecies = "
                                        "'{}'\n[[sources]]\npond = 'p1'\nformat = '{}'\ntopic = '{}'\n{}",
                                        farm_keys_, species_, format, topic, keys)));
    farm_ = read_farm_settings(root);
    sources_ = read_source_settings(root, farm_);
    decoder_.emplace(sources_, farm_);
    salinity_ = PondSalinity(usual_salinity(farm_.ponds().front()));
    topic_ = topic;
    return root.finish();
  }
  void configure(std::string_view format, std::string_view topic, std::string_view keys = "") {
    must(try_configure(format, topic, keys));
  }

  SourceOutcome hear(std::string_view payload, bool retained = false) const {
    return decoder_->decode(topic_, payload, retained, {uplink_time + 1min}, [this](std::string_view /*pond*/) {
      return surroundings_in(farm_.ponds().front(), farm_.altitude_m, pond_temperature_c_, salinity_, 0ms);
    });
  }
  Reading only_reading(std::string_view payload) const {
    const auto outcome = hear(payload);
    if (outcome.readings.size() != 1)
      throw std::runtime_error(fmt::format("{} readings from {}", outcome.readings.size(), payload));
    return outcome.readings[0].reading;
  }
  double oxygen_from(std::string_view payload) const {
    return only_reading(payload).values[Quantity::oxygen].value_or(-1);
  }
  // Neither read nor complained of.
  bool is_ignored(std::string_view payload, bool retained = false) const {
    const auto outcome = hear(payload, retained);
    return outcome.readings.empty() && outcome.refusals.empty() && !outcome.unassigned;
  }
  std::string fault_from(std::string_view payload) const { return only_reading(payload).faults.at(0).reason; }
  std::string refusal_of(std::string_view payload) const { return hear(payload).refusals.at(0).reason; }

  std::string farm_keys_ = "salinity_ppt = 0";
  std::string species_ = "whiteleg_shrimp";
  std::string topic_;
  FarmSettings farm_;
  SourceSettings sources_;
  std::optional<double> pond_temperature_c_;
  PondSalinity salinity_;
  std::optional<SourceDecoder> decoder_;
};

}  // namespace pondwatch::test
