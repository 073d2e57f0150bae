#pragma once

#include <map>
#include <optional>

#include "proto/codec/topics.hpp"
#include "service/config/config.hpp"
#include "service/daemon/activity.hpp"
#include "service/farm/farm.hpp"
#include "service/farm/intake/sensor_gate.hpp"
#include "service/store/journal.hpp"
#include "service/store/store.hpp"

namespace pondwatch {

// Decodes each message and hands it to the farm and the store, or refuses it.
class Dispatcher {
 public:
  // All of these have to outlive it.
  Dispatcher(const Config& config, Farm& farm, store::Store& store, Activity& activity, Now now);

  // What became of a reading, a record or an acknowledgement; other messages get no answer.
  std::optional<Receipt> handle(const store::Arrival& arrival, Now now);
  // Ends the alerts of floods that have stopped.
  void review_floods(Now now);
  // Why the configured bloom model is not in use.
  [[nodiscard]] const std::optional<Error>& bloom_problem() const { return bloom_problem_; }

 private:
  Receipt take_telemetry(const PondSettings& pond, const store::Arrival& arrival, Now now);
  void take_source(const store::Arrival& arrival, Now now);
  Verdict take_reading(const PondSettings& pond, Reading reading, const store::Arrival& arrival, Now now);
  Receipt take_record(const PondSettings* pond, const store::Arrival& arrival, Now now);
  Receipt take_alert_ack(const store::Arrival& arrival, Now now);
  void take_feed_result(const PondSettings& pond, const store::Arrival& arrival, Now now);

  void note_flood(const PondSettings& pond, std::string_view sensor, Now now);
  [[nodiscard]] Result<StoredHistory> whole_history(const PondSettings& pond) const;
  Receipt refuse(const store::Arrival& arrival, std::string_view reason, std::string detail, Now now);

  const Config& config_;
  const Texts& texts_;
  Farm& farm_;
  store::Store& store_;
  Activity& activity_;
  SourceDecoder sources_;
  SensorGate gate_;
  std::optional<BloomWatch> bloom_;
  std::optional<Error> bloom_problem_;
  std::map<const PondSettings*, Millis> flooded_at_;
};

}  // namespace pondwatch
