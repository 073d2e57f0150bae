#include "drivers/outputs/relay.hpp"

#include "drivers/outputs/tasmota.hpp"
#include "drivers/transport/modbus.hpp"

namespace pondwatch {
namespace {

class SimulatedRelay final : public Relay {
 public:
  Result<std::optional<Millis>> prepare(Millis on_for) override { return on_for; }
  Result<> switch_on() override { return {}; }
  Result<RelayState> state() override { return RelayState{.on = true}; }
  Result<> switch_off() override { return {}; }
};

class CoilRelay final : public Relay {
 public:
  explicit CoilRelay(CoilOutput output) : output_(std::move(output)) {}

  Result<std::optional<Millis>> prepare(Millis on_for) override {
    on_tenths_ = static_cast<std::uint16_t>(std::chrono::ceil<TenthsOfSeconds>(on_for).count());
    PONDWATCH_TRY(switch_off());
    if (output_.timer == CoilTimer::none) return std::nullopt;
    if (output_.timer == CoilTimer::holding_register) {
      PONDWATCH_TRY(link_->write(output_.device, output_.timer_register, on_tenths_));
      const auto held = PONDWATCH_TRY(then_disconnect(link_->read(output_.device, {output_.timer_register})));
      if (held.front() != on_tenths_)
        return fail("the timer register holds {} instead of {}", held.front(), on_tenths_);
    }
    return TenthsOfSeconds{on_tenths_};
  }

  Result<> switch_on() override {
    if (output_.timer == CoilTimer::waveshare) {
      // On these boards, function 5 at this offset closes a relay for the given time.
      constexpr int flash_on_coils = 0x0200;
      return then_disconnect(link_->write_coil(output_.device, flash_on_coils + output_.coil, on_tenths_));
    }
    return then_disconnect(link_->write_coil(output_.device, output_.coil, ModbusLink::coil_on));
  }

  Result<RelayState> state() override {
    const bool on = PONDWATCH_TRY(then_disconnect(link_->read_coil(output_.device, output_.coil)));
    return RelayState{.on = on};
  }

  Result<> switch_off() override {
    return then_disconnect(link_->write_coil(output_.device, output_.coil, ModbusLink::coil_off));
  }

 private:
  // Several relays can share a board that takes few connections.
  template <class T>
  T then_disconnect(T outcome) {
    link_->release();
    return outcome;
  }

  CoilOutput output_;
  std::unique_ptr<ModbusLink> link_ = make_modbus_link();
  std::uint16_t on_tenths_ = 0;
};

}  // namespace

std::unique_ptr<Relay> make_relay(const Output& output) {
  if (const auto* coil = std::get_if<CoilOutput>(&output)) return std::make_unique<CoilRelay>(*coil);
  if (const auto* tasmota = std::get_if<TasmotaOutput>(&output)) return make_tasmota_relay(*tasmota);
  return std::make_unique<SimulatedRelay>();
}

}  // namespace pondwatch
