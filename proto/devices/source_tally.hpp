#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/devices/decoder.hpp"

namespace pondwatch {

// Something that a source was set up to give, and has not.
struct SourceGap {
  enum class Kind : std::uint8_t {
    silent,      // No message has come.
    nothing,     // Messages have, and none held a quantity.
    from,        // No field has had the name that the config gives.
    look_alike,  // The quantity has not come, but a name that sounds like it has.
  };
  Kind kind = Kind::silent;
  std::optional<Quantity> quantity;
  std::string name;
  bool operator==(const SourceGap&) const = default;
};

// What one source's messages have held so far, for the daemon and for `check --listen`.
class SourceTally {
 public:
  explicit SourceTally(Source source) : source_(std::move(source)) {}

  void note(const Sighting& sighting);

  // Under a wildcard a device sends each value by itself, so nothing is missing until it has `had_its_turn`.
  [[nodiscard]] std::vector<SourceGap> gaps(bool had_its_turn) const;
  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] bool heard() const { return heard_; }
  [[nodiscard]] std::vector<Quantity> given() const;
  // The first few dozen that were not read.
  [[nodiscard]] const std::vector<std::string>& unread_names() const { return unread_names_; }

 private:
  Source source_;
  bool heard_ = false;
  PerQuantity<bool> given_;
  PerQuantity<std::string> look_alikes_;
  std::vector<std::string> unread_names_;
};

}  // namespace pondwatch
