#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/devices/source_tally.hpp"

namespace pondwatch::setup {

// Says, for an installer, what the daemon would make of each message.
class MessageExplainer {
 public:
  // The farm's settings have to outlive it.
  MessageExplainer(const FarmSettings& farm, const SourceSettings& sources);

  // To subscribe to.
  [[nodiscard]] const std::vector<std::string>& filters() const { return filters_; }
  // Some lines; none for pondwatch's own output, or for a topic that is of no interest and has been shown already.
  std::string explain(std::string_view topic, std::string_view payload, bool retained, Now now);
  // What each source has given, or lacks.
  [[nodiscard]] std::string summary() const;

 private:
  struct HeardWater {
    PondSalinity salinity;
    std::optional<double> temperature_c;
  };

  std::string explain_telemetry(std::string_view pond, std::string_view payload, bool retained, Now now);
  std::string explain_outcome(const SourceOutcome& outcome, Now now);
  std::string explain_unassigned(std::string_view topic, const std::optional<HeardDevice>& device);
  std::string explain_reading(const std::string& pond, const Reading& reading, Now now);

  const FarmSettings& farm_;
  SourceDecoder decoder_;
  std::vector<std::string> filters_;
  std::vector<SourceTally> tallies_;  // In the config's order.
  std::map<std::string, HeardWater, std::less<>> water_;
  std::vector<std::string> other_topics_;
};

}  // namespace pondwatch::setup
