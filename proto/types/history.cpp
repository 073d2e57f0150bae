#include "proto/types/history.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pondwatch {
namespace {
constexpr std::int64_t slot_count = WaterHistory::span / sample_period;
constexpr std::int16_t empty_slot = std::numeric_limits<std::int16_t>::min();
constexpr double steps_per_unit = 500;

// Water changes little between samples, so a packed slot is one byte: the step from the value before, or one of these.
constexpr std::int8_t no_value = -128;
constexpr std::int8_t whole_value = -127;  // It follows in two bytes.

std::int64_t sample_number(Time time) { return time.time_since_epoch() / sample_period; }
}  // namespace

std::string WaterHistory::pack(const Block& block) {
  std::string bytes;
  for (const auto& column : block) {
    int before = 0;
    for (const int value : column) {
      if (value == empty_slot) {
        bytes += static_cast<char>(no_value);
      } else if (const int step = value - std::exchange(before, value); std::abs(step) < -whole_value) {
        bytes += static_cast<char>(step);
      } else {
        bytes += {static_cast<char>(whole_value), static_cast<char>(value >> 8), static_cast<char>(value)};
      }
    }
  }
  bytes.shrink_to_fit();
  return bytes;
}

WaterHistory::Block WaterHistory::unpack(const std::string& bytes) {
  Block block;
  auto next = bytes.begin();
  for (auto& column : block) {
    std::int16_t value = 0;
    for (auto& slot : column) {
      const auto step = next == bytes.end() ? no_value : static_cast<std::int8_t>(*next++);
      if (step == whole_value) {
        value = static_cast<std::int16_t>(static_cast<std::uint8_t>(next[0]) << 8 | static_cast<std::uint8_t>(next[1]));
        next += 2;
      } else if (step != no_value) {
        value = static_cast<std::int16_t>(value + step);
      }
      slot = step == no_value ? empty_slot : value;
    }
  }
  return block;
}

WaterHistory::Block WaterHistory::block(std::int64_t number) const {
  return number == blocks_->open_number ? blocks_->open : unpack(blocks_->packed[number % block_count]);
}

void WaterHistory::set(Time time, Quantity quantity, double value) {
  const auto number = sample_number(time);
  const auto column = static_cast<std::size_t>(quantity);
  if (column >= forecast_quantities.size() || number < 0 || number <= newest_ - slot_count) return;
  if (!blocks_) blocks_ = std::make_shared<Blocks>(Blocks{.open = unpack("")});
  if (blocks_.use_count() > 1) blocks_ = std::make_shared<Blocks>(*blocks_);
  auto& [packed, open, open_number] = *blocks_;
  if (const auto wanted = number / block_samples; wanted != open_number) {
    packed[open_number % block_count] = pack(open);
    for (auto reused = std::max(newest_ / block_samples, wanted - block_count) + 1; reused <= wanted; ++reused) {
      packed[reused % block_count].clear();
    }
    open = unpack(std::exchange(packed[wanted % block_count], {}));
    open_number = wanted;
  }
  newest_ = std::max(newest_, number);
  open[column][number % block_samples] =
      static_cast<std::int16_t>(std::lround(std::clamp(value, -60., 60.) * steps_per_unit));
}

std::optional<double> WaterHistory::at(Time time, Quantity quantity) const { return held(time, quantity, 0ms); }

std::optional<double> WaterHistory::held(Time time, Quantity quantity, Millis limit) const {
  const auto column = static_cast<std::size_t>(quantity);
  if (!blocks_ || column >= forecast_quantities.size()) return std::nullopt;
  const auto wanted = sample_number(time);
  const auto oldest = std::max({wanted - limit / sample_period, newest_ - slot_count + 1, std::int64_t{0}});
  for (auto number = std::min(wanted, newest_); number >= oldest;) {
    const auto slots = block(number / block_samples)[column];
    for (auto slot = number % block_samples; slot >= 0 && number >= oldest; --slot, --number) {
      if (slots[slot] != empty_slot) return slots[slot] / steps_per_unit;
    }
  }
  return std::nullopt;
}

void WaterHistory::copy(Time end, Quantity quantity, std::span<float> out) const {
  std::ranges::fill(out, std::numeric_limits<float>::quiet_NaN());
  const auto column = static_cast<std::size_t>(quantity);
  if (!blocks_ || column >= forecast_quantities.size()) return;
  const auto first = sample_number(end) - std::ssize(out) + 1;
  const auto last = std::min(sample_number(end), newest_);
  for (auto number = std::max({first, newest_ - slot_count + 1, std::int64_t{0}}); number <= last;) {
    const auto slots = block(number / block_samples)[column];
    for (auto slot = number % block_samples; slot < block_samples && number <= last; ++slot, ++number) {
      if (slots[slot] != empty_slot) out[number - first] = static_cast<float>(slots[slot] / steps_per_unit);
    }
  }
}

}  // namespace pondwatch
