#pragma once

#include <span>
#include <string>
#include <vector>

#include "service/farm/context.hpp"

namespace pondwatch {

// The open incidents of one pond, or of the whole farm. Every change goes to the farm's effects.
class AlertBook {
 public:
  AlertBook(std::string pond, FarmContext& context) : pond_(std::move(pond)), context_(context) {}

  void restore(Alert alert) { open_.push_back(std::move(alert)); }

  // Raises, changes or clears the subject's incident if the level differs; with `restate`, also if the message does.
  void set(const Condition& condition, Time now, bool restate = false);
  // Clears the incidents of this kind whose subject is not among `standing`.
  void clear_others(AlertKind kind, std::span<const Subject> standing, Time now);
  // False if no open incident has this id.
  bool acknowledge(const AlertAck& ack, Time now);
  void end_expired_shelving(Time now);

  [[nodiscard]] const Alert* find(const Subject& subject) const;
  [[nodiscard]] Level level(const Subject& subject) const;
  [[nodiscard]] const std::vector<Alert>& open() const { return open_; }

 private:
  void emit(Alert& alert, AlertEvent event, Time now);

  std::string pond_;
  FarmContext& context_;
  std::vector<Alert> open_;
  int raised_ = 0;
};

}  // namespace pondwatch
