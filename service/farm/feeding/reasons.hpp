#pragma once

#include <string_view>

// The words of `feed` messages. They are stored with each meal, so none is ever renamed.
namespace pondwatch::feeding {

namespace basis {
inline constexpr std::string_view model = "model";
inline constexpr std::string_view table = "table";
inline constexpr std::string_view blind = "blind";
inline constexpr std::string_view overridden = "override";
}  // namespace basis

namespace reason {
inline constexpr std::string_view tray_empty = "tray_empty";
inline constexpr std::string_view tray_leftovers = "tray_leftovers";
inline constexpr std::string_view tray_untouched = "tray_untouched";
inline constexpr std::string_view table_limit = "table_limit";
inline constexpr std::string_view after_blind = "after_blind";
inline constexpr std::string_view cut = "cut";
inline constexpr std::string_view no_feed_table = "no_feed_table";
inline constexpr std::string_view hold = "hold";
inline constexpr std::string_view already_fed = "already_fed";
inline constexpr std::string_view restored = "restored";
inline constexpr std::string_view low_oxygen = "low_oxygen";
inline constexpr std::string_view oxygen_unknown = "oxygen_unknown";
inline constexpr std::string_view cold = "cold";
inline constexpr std::string_view warm = "warm";
inline constexpr std::string_view ammonia = "ammonia";
inline constexpr std::string_view ph = "ph";
inline constexpr std::string_view severe_alarm = "severe_alarm";
inline constexpr std::string_view overruled = "overruled";

// Whether the animals were in water that puts them off their feed. Unknown oxygen is not that.
constexpr bool is_bad_water(std::string_view word) {
  return word == low_oxygen || word == cold || word == warm || word == ammonia || word == ph || word == severe_alarm ||
         word == overruled;
}
}  // namespace reason

}  // namespace pondwatch::feeding
