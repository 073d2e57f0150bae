#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proto/devices/oxygen.hpp"
#include "proto/devices/readings.hpp"
#include "proto/devices/settings.hpp"
#include "proto/types/reading.hpp"

namespace pondwatch {

// A device that publishes in a known format and belongs to no pond.
struct HeardDevice {
  std::string topic;  // Printable.
  SourceFormat format = SourceFormat::json;
  std::string device;
  Values values;  // What an entry with just pond, topic and format would read.
  Time heard;
  bool operator==(const HeardDevice&) const = default;
};

// What one message held for one source.
struct Sighting {
  std::size_t source = 0;  // Its place among the config's.
  PerQuantity<bool> given;
  std::vector<sources::UnreadField> unread;
  bool left_over = false;  // Retained and undated, so its device may be long dead.

  [[nodiscard]] bool gives_any() const;
  [[nodiscard]] std::string unread_names() const;  // With commas between them, and cut short if they are many.
  bool operator==(const Sighting&) const = default;
};

struct SourceOutcome {
  struct PondReading {
    std::string pond;
    Reading reading;  // Screened. Without a `time`, it is live: a retained one has been dropped.
    bool operator==(const PondReading&) const = default;
  };
  struct Refusal {
    std::string pond;
    std::string reason;  // One of a few fixed phrases.
    std::string names;   // Those that the message held, if none of them could be read.
    bool operator==(const Refusal&) const = default;
  };

  std::vector<PondReading> readings;  // Each source's oldest first.
  std::vector<Refusal> refusals;
  std::vector<Sighting> sightings;
  std::optional<HeardDevice> unassigned;
  bool operator==(const SourceOutcome&) const = default;
};

// Turns devices' own messages into readings. It keeps no state, so it is safe from any thread, and a message decoded
// again with the same arguments gives the same outcome.
class SourceDecoder {
 public:
  // What the pond's config and its other sensors say.
  using Latest = std::function<Surroundings(std::string_view pond)>;

  SourceDecoder(const SourceSettings& settings, const FarmSettings& farm);

  // To subscribe to. None covers another, or the broker would send a message twice.
  [[nodiscard]] const std::vector<std::string>& filters() const { return filters_; }
  // Those that `filters` may hold for hearing unassigned devices, whatever the config.
  static std::vector<std::string> discovery_filters();
  // Whether the topic belongs to a pond. Other messages give no readings, so need not be written down.
  [[nodiscard]] bool assigned(std::string_view topic) const { return !entries_for(topic).empty(); }

  [[nodiscard]] SourceOutcome decode(std::string_view topic, std::string_view payload, bool retained, Now received,
                                     const Latest& latest) const;

 private:
  struct Entry {
    Source source;
    std::size_t place = 0;
  };
  [[nodiscard]] std::vector<const Entry*> entries_for(std::string_view topic) const;

  std::multimap<std::string, Entry, std::less<>> exact_;
  std::vector<Entry> wildcards_;
  std::vector<std::string> filters_;
};

// The unassigned devices heard most recently.
class HeardDevices {
 public:
  static constexpr std::size_t limit = 100;

  // True if it was not listed yet.
  bool note(HeardDevice device);
  [[nodiscard]] const std::vector<HeardDevice>& list() const { return devices_; }  // The latest last.

 private:
  std::vector<HeardDevice> devices_;
};

}  // namespace pondwatch
