// How people answer alarms.
#include <algorithm>

#include "tests/service/safety/world/people.hpp"

namespace safety {

void People::advance() {
  for (std::size_t pond = 0; pond < ponds_.size(); ++pond) do_chores(pond);
  if (scene_.now >= look_at_) look_at_cards();
  for (const auto& reply : replies_) {
    if (reply.at == scene_.now) press(reply);
  }
  std::erase_if(replies_, [&](const Reply& reply) { return reply.at <= scene_.now; });
}

// Mostly within minutes, as a ringing pond hides nothing. The faults worth finding come after an answer.
void People::look_at_cards() {
  auto& dice = scene_.dice;
  look_at_ = scene_.now + (dice.chance(0.01) ? dice.span(30min, 4h) : dice.span(1min, 15min));
  for (auto& card : box_.cards()) {
    if (!dice.chance(card.answered ? 0.01 : card.answer.severe ? 0.9 : 0.2)) continue;
    const auto hesitation = dice.chance(0.3) ? dice.span(step, 20min) : 0s;
    replies_.push_back({std::move(card), scene_.now + hesitation, dice.chance(0.7)});
  }
}

void People::press(const Reply& reply) {
  auto& dice = scene_.dice;
  const auto cards = box_.cards();
  const auto present =
      std::ranges::find_if(cards, [&](const Card& card) { return card.answer.incident == reply.card.answer.incident; });
  // The dashboard says what it showed. A bare acknowledgement is for the pond as it is when that arrives.
  auto answer = reply.from_dashboard || present == cards.end() ? reply.card.answer : present->answer;
  pondwatch::AlertAck ack{reply.card.alert, "ana"};
  if (reply.from_dashboard) {
    ack.level = reply.card.level;
    ack.value = answer.shown;
  } else {
    answer.shown.reset();
  }
  if (dice.chance(0.25)) ack.shelve = answer.shelved_for = dice.span(30min, 8h);
  scene_.trace("{} answer to {}: shown {}, shelved {} s", reply.card.pond, ack.id, ack.value.value_or(-1),
               answer.shelved_for.value_or(0s).count());
  if (!box_.answer(ack)) return scene_.count("answer refused as outdated", reply.card.pond);
  if (present == cards.end()) return;
  scene_.count(ack.shelve ? "shelved" : "acknowledged", reply.card.pond);
  checker_.answered(reply.card.pond, answer);
  if (answer.severe) go_to_pond(reply.card);
}

// Or they turn over and sleep on.
void People::go_to_pond(const Card& card) {
  auto& dice = scene_.dice;
  for (std::size_t i = 0; i < ponds_.size(); ++i) {
    if (ponds_[i].facts.id != card.pond) continue;
    if (dice.chance(0.3)) ponds_[i].water.aerate();
    if (dice.chance(0.3)) chores_[i].measuring = scene_.now + dice.span(5min, 1h);
    if (dice.chance(0.05)) chores_[i].maintenance = scene_.now + dice.span(1min, 30min);
    if (dice.chance(0.03)) chores_[i].calibration = scene_.now + dice.span(1min, 30min);
    for (auto& probe : ponds_[i].probes) {
      if (dice.chance(0.1)) probe.repair();
    }
  }
}

}  // namespace safety
