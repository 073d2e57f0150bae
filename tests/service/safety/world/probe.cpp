#include "tests/service/safety/world/probe.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace safety {

Probe::Probe(std::string pond, std::string name, Scene& scene)
    : scene_(scene),
      pond_(std::move(pond)),
      name_(std::move(name)),
      fault_until_(scene.next_trouble(72h)),
      clock_changes_at_(scene.next_trouble(120h)),
      sequence_upset_at_(scene.next_trouble(72h)) {
  choose_model();
  if (scene.calm || !scene.dice.chance(0.1)) return;
  fault_ = Fault::dead;
  fault_until_ = scene.dice.span(1h, 30h);
  scene.count("probe never started", pond_);
}

// Mostly slow ones, as each reading costs time to simulate.
void Probe::choose_model() {
  auto& dice = scene_.dice;
  gap_ = dice.chance(0.18) ? dice.one_of<Span>({30s, 1min, 1min, 2min, 2min})
                           : dice.one_of<Span>({5min, 10min, 10min, 15min, 15min, 30min});
  batch_ = gap_ >= 2min && gap_ <= 10min && dice.chance(0.3) ? 3 : 1;
  resolution_ = !scene_.calm && dice.chance(0.2) ? 0.1 : 0.01;
  dated_ = batch_ > 1 || dice.chance(0.8);
  numbered_ = dice.chance(0.6);
  spools_ = dated_ && dice.chance(0.6);
  on_battery_ = gap_ >= 5min && dice.chance(0.3);
  due_ = scene_.now + dice.span(step, gap_);
  scene_.trace("{} has {}: every {} s in {}s, dated {}, numbered {}", pond_, name_, gap_.count(), batch_, dated_,
               numbered_);
}

void Probe::fail_soon() {
  auto& dice = scene_.dice;
  const auto soon = scene_.now + dice.span(step, 2h);
  const auto which = dice.below(4);
  if (which == 0) clock_changes_at_ = soon;
  if (which == 1) sequence_upset_at_ = soon;
  if (which > 1 && fault_ == Fault::none) fault_until_ = soon;
}

void Probe::change_fault() {
  constexpr std::array names{"replaced",     "dead",     "cut off", "failing",    "stuck",
                             "nearly stuck", "drifting", "fouled",  "in percent", "in another pond"};
  auto& dice = scene_.dice;
  const bool ends = fault_ != Fault::none;
  fault_ = ends ? Fault::none : static_cast<Fault>(dice.below(names.size()));
  fault_from_ = scene_.now;
  fault_size_ = fault_ == Fault::drifting ? dice.between(-0.2, 0.3) : dice.between(0.15, 0.7);
  const Span shortest = fault_ == Fault::dead || fault_ == Fault::cut_off || fault_ == Fault::failing ? 5min : 1h;
  fault_until_ = fault_ == Fault::none ? scene_.next_trouble(72h) : scene_.now + dice.span(shortest, 36h);
  if (ends) return scene_.trace("{} {} is sound", pond_, name_);
  scene_.count(std::string("probe ") + names.at(static_cast<std::size_t>(fault_)), pond_ + " " + name_);
  if (fault_ != Fault::none) return;
  name_ += "+";
  unsent_.clear();
  lately_sent_.clear();
  choose_model();
}

void Probe::change_clock() {
  auto& dice = scene_.dice;
  const bool was_wrong = clock_stopped_at_ || clock_error_ != 0s;
  clock_stopped_at_.reset();
  clock_error_ = 0s;
  clock_changes_at_ = scene_.next_trouble(120h);
  if (was_wrong && dice.chance(0.7)) return scene_.trace("{} {} has the right time", pond_, name_);
  const auto kind = dice.below(4);
  if (kind == 0) clock_stopped_at_ = scene_.now;
  if (kind > 0) clock_error_ = (kind == 1 ? 1 : -1) * dice.span(1min, 48h);
  clock_changes_at_ = scene_.now + dice.span(10min, 36h);
  scene_.count(kind == 0   ? "probe clock stopped"
               : kind == 1 ? "probe clock ahead"
                           : "probe clock behind",
               pond_ + " " + name_);
}

void Probe::upset_sequence() {
  sequence_upset_at_ = scene_.next_trouble(72h);
  resends_ = scene_.dice.chance(0.4);
  if (!resends_) seq_ = 0;
  scene_.count(resends_ ? "readings resent" : "sequence restarted", pond_ + " " + name_);
}

std::optional<double> Probe::measure(const Surroundings& around) {
  auto& dice = scene_.dice;
  if (fault_ == Fault::failing) return std::nullopt;
  if (fault_ == Fault::stuck) return last_number_;
  if (fault_ == Fault::nearly_stuck) return last_number_ + (dice.chance(0.5) ? 0.01 : 0);
  double value = fault_ == Fault::misplaced ? around.next_pond : around.oxygen;
  if (scene_.now < lifted_until_) value = dice.between(0.5, 9);
  if (fault_ == Fault::drifting) value += fault_size_ * (1.0 * (scene_.now - fault_from_) / 1h);
  if (fault_ == Fault::fouled) value *= fault_size_;
  value = std::max(std::round((value + dice.between(-0.05, 0.05)) / resolution_) * resolution_, resolution_);
  if (fault_ == Fault::percent) return std::round(value / 7.8 * 1000) / 10;
  return last_number_ = std::round(value * 100) / 100;
}

void Probe::advance(const Surroundings& around, std::vector<Sent>& sent) {
  constexpr std::size_t spool_size = 40;
  const auto now = scene_.now;
  if (now >= fault_until_) change_fault();
  if (now >= clock_changes_at_) change_clock();
  if (now >= sequence_upset_at_) upset_sequence();
  if (now < due_) return;
  due_ += gap_;
  if (!around.has_power && !on_battery_) {
    ++boot_;
    seq_ = 0;
    return;
  }
  if (fault_ == Fault::dead) return;

  unsent_.push_back({name_, now, dated_ ? std::optional(clock_stopped_at_.value_or(now + clock_error_)) : std::nullopt,
                     numbered_ ? std::optional(boot_) : std::nullopt, seq_++, measure(around), around.oxygen,
                     fault_ == Fault::percent, fault_ == Fault::stuck || fault_ == Fault::nearly_stuck});
  if (unsent_.size() > spool_size) unsent_.pop_front();
  if (++measured_ % batch_ != 0) return;
  const bool lost_by_radio = !scene_.calm && scene_.dice.chance(0.01);
  if (around.box_listens && fault_ != Fault::cut_off && !lost_by_radio) return upload(sent);
  if (!spools_) unsent_.clear();
}

void Probe::upload(std::vector<Sent>& sent) {
  if (std::exchange(resends_, false) && dated_) sent.insert(sent.end(), lately_sent_.begin(), lately_sent_.end());
  lately_sent_.insert(lately_sent_.end(), unsent_.begin(), unsent_.end());
  while (lately_sent_.size() > 10) lately_sent_.pop_front();
  // Drivers that number their readings send the newest first, and then the backlog. Loggers send in order.
  if (numbered_ && batch_ == 1) std::rotate(unsent_.begin(), unsent_.end() - 1, unsent_.end());
  sent.insert(sent.end(), unsent_.begin(), unsent_.end());
  unsent_.clear();
}

}  // namespace safety
