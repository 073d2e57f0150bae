#include "models/alert/outlook.hpp"

#include <algorithm>
#include <limits>

namespace pondwatch::alert {
namespace {
constexpr int outlook_inputs = 22;
constexpr float outlook_unit = 8;  // Of the oxygen scale, for inputs and outputs alike.
constexpr int half_day = Window::day / 2;

// The lowest of the 12 hours that began `then` bins ago, if most of them are known.
float lowest_after(const Window& window, int then) {
  return window.known_share(then - half_day, then) >= 0.6F ? window.worst(then - half_day, then)
                                                           : std::numeric_limits<float>::quiet_NaN();
}

float known_or(float value, float otherwise) { return std::isnan(value) ? otherwise : value; }

// The share of the 12 hours after which oxygen has fallen `share` of the way to its minimum.
double time_of_fall(const std::array<double, fall_shares.size()>& times, double share) {
  double earlier_share = 0;
  double earlier_time = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (share <= fall_shares[i]) {
      return std::lerp(earlier_time, times[i], (share - earlier_share) / (fall_shares[i] - earlier_share));
    }
    earlier_share = fall_shares[i];
    earlier_time = times[i];
  }
  return times.back();
}
}  // namespace

nn::NetworkShape outlook_shape() {
  return {.architecture = nn::Architecture::flat,
          .inputs = outlook_inputs,
          .steps = 1,
          .hidden = 32,
          .outputs = std::tuple_size_v<OutlookValues>};
}

float write_outlook_input(const WaterSoFar& water, std::span<float> input) {
  constexpr int day = Window::day;
  const Window window(water, true);
  const float now = window.now();
  const float one_day = lowest_after(window, day);
  const float two_days = lowest_after(window, 2 * day);
  const float yesterday = known_or(one_day, known_or(two_days, now));
  const float day_before = known_or(two_days, yesterday);
  const float guess = std::min(now, 0.7F * yesterday + 0.3F * day_before);
  const float last_hour = window.mean(0, 3);
  const float since_yesterday = last_hour - window.mean(day, day + 3);
  const float peak = window.best(0, half_day - 1);

  InputWriter out(input);
  for (const float difference :
       {guess - 2 * outlook_unit, yesterday - guess, day_before - guess, std::abs(yesterday - day_before),
        (now - guess) / 2, last_hour - now, window.mean(0, 11) - now, (peak - guess) / 2,
        (window.worst(0, half_day - 1) - guess) / 2, since_yesterday,
        known_or(last_hour - window.mean(2 * day, 2 * day + 3), since_yesterday),
        peak - window.best(day, day + half_day - 1), 5 * window.roughness(0, day)}) {
    out.add(std::clamp(difference / outlook_unit, -3.F, 3.F));
  }
  out.add_time_of_day(window.day_angle(), 2, 0.5F);
  out.add_flag(std::isnan(one_day));
  out.add_flag(std::isnan(two_days));
  out.add_flag(std::isnan(one_day) && std::isnan(two_days));
  out.add(1 - window.known_share(0, half_day - 1));
  out.add(std::isnan(one_day) ? 0 : static_cast<float>(day - window.worst_bin(half_day, day)) / half_day - 0.5F);
  return guess;
}

OutlookValues outlook_targets(const WaterSoFar& water, float first_guess, Points next) {
  const auto now = static_cast<float>(water.value);
  const float least = std::min(now, lowest(next).value);
  OutlookValues targets{};
  std::fill_n(targets.begin(), outlook_quantiles.size(),
              (to_scale(Quantity::oxygen, true, least) - first_guess) / outlook_unit);
  for (std::size_t i = 0; i < fall_shares.size() && least < now; ++i) {
    const float mark = least + (1 - fall_shares[i]) * (now - least);
    const auto reached = std::ranges::find_if(next, [mark](Point point) { return point.value <= mark; });
    targets[outlook_quantiles.size() + i] = static_cast<float>(reached->tick - water.now) / ticks(outlook_span);
  }
  return targets;
}

OutlookRunner::OutlookRunner(const nn::Network& network) : predictor_(network), input_(network.shape().input_size()) {}

Outlook OutlookRunner::run(const WaterSoFar& water, std::optional<double> severe_limit) {
  const float guess = write_outlook_input(water, input_);
  const auto output = predictor_.run(input_);
  const auto minimum = [&](std::size_t index) {
    return std::min(water.value, from_scale(Quantity::oxygen, true, guess + outlook_unit * output[index]));
  };
  std::array<double, fall_shares.size()> times{};
  for (std::size_t i = 0; i < times.size(); ++i) {
    times[i] = std::clamp<double>(output[outlook_quantiles.size() + i], i > 0 ? times[i - 1] : 0., 1.);
  }
  const auto after = [&](double share) {
    return time_of(water.now + static_cast<Tick>(std::lround(share * ticks(outlook_span))));
  };

  Outlook outlook{.min_do_mg_l = minimum(1), .at = after(times.back())};
  outlook.low = std::min(minimum(0), outlook.min_do_mg_l);
  outlook.high = std::max(minimum(2), outlook.min_do_mg_l);
  if (severe_limit && outlook.min_do_mg_l < *severe_limit) {
    const double share =
        water.value <= *severe_limit ? 0 : (water.value - *severe_limit) / (water.value - outlook.min_do_mg_l);
    outlook.severe_at = after(time_of_fall(times, share));
  }
  return outlook;
}

}  // namespace pondwatch::alert
