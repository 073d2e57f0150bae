#include "drivers/probes/modbus_probe.hpp"

#include <algorithm>

namespace pondwatch {
namespace {

// One missed reply is noise on the line; more suggest that the probe was without power.
constexpr int failures_of_a_power_cut = 2;

// `own` is the probe's mg/L. Either may be null.
Result<OxygenMeasurement> oxygen_measured(const Result<double>* own, const Result<double>* saturation_pct,
                                          Compensation compensated) {
  // An error in the probe's own mg/L condemns the measurement behind both.
  const auto& deciding = own != nullptr ? *own : *saturation_pct;
  if (!deciding) return fail(deciding.error());
  OxygenMeasurement measured{.compensated = compensated};
  if (own != nullptr) measured.mg_l = **own;
  if (saturation_pct != nullptr && *saturation_pct) measured.saturation = **saturation_pct / 100;
  return measured;
}

Reading reading_from_measures(const std::map<Measure, Result<double>>& measures, const Surroundings& pond_water,
                              Compensation compensated) {
  const auto find = [&](Measure measure) { return measures.contains(measure) ? &measures.at(measure) : nullptr; };
  Reading reading;
  const auto put = [&](Quantity quantity, const Result<double>& value) {
    if (value) {
      reading.values[quantity] = *value;
    } else {
      reading.faults.push_back({quantity, value.error().message});
    }
  };
  for (const auto& [measure, value] : measures) {
    if (measure == conductivity_measure) {
      if (find({Quantity::salinity}) == nullptr) put(Quantity::salinity, value.map(salinity_from_conductivity));
    } else if (measure.quantity != Quantity::oxygen) {
      put(measure.quantity, value);
    }
  }
  if (find({Quantity::oxygen}) == nullptr && find(saturation_measure) == nullptr) return reading;
  const auto water = pond_water.with(reading.values);
  const auto in_pond = [&](const OxygenMeasurement& measured) -> Result<double> {
    const auto oxygen = oxygen_in_pond(measured, water);
    if (!oxygen) return fail("no water temperature to turn % saturation into mg/L; check the pond's temperature probe");
    reading.notes = guesses_behind(measured, water);
    return *oxygen;
  };
  put(Quantity::oxygen,
      oxygen_measured(find({Quantity::oxygen}), find(saturation_measure), compensated).and_then(in_pond));
  return reading;
}

}  // namespace

ModbusProbe::ModbusProbe(ModbusLink& link, Device device, std::shared_ptr<const Profile> profile,
                         StatedCompensation stated)
    : link_(link),
      device_(std::move(device)),
      profile_(std::move(profile)),
      compensated_(stated.instead_of(profile_->compensated)) {}

Result<Reading> ModbusProbe::read(const Surroundings& water, Millis steady) {
  const bool with_saturation = needs_correction(compensated_, water) || profile_->gives(Quantity::salinity) ||
                               !profile_->has({Quantity::oxygen});
  const bool woken_now = !awake_;
  if (woken_now) wake();
  const auto measures = start_measuring().and_then([&] { return read_blocks(with_saturation); });
  if (!measures) {
    failures_ = std::min(failures_ + 1, failures_of_a_power_cut);
    awake_ = false;
    return fail(measures.error());
  }
  const bool power_returned = std::exchange(failures_, 0) == failures_of_a_power_cut;
  auto reading = reading_from_measures(measures->values, water, compensated_);
  if (measures->with_warning) reading.notes.insert(Note::needs_service);
  const bool idle = all_zero(reading.values);
  const bool just_started = woken_now && (idle || profile_->start_register);
  if (power_returned || just_started) warm_at_ = steady + profile_->warm_up;
  const bool warming_up = steady < warm_at_;
  awake_ = warming_up || !idle;
  if (warming_up) return fail("warming up");
  return reading;
}

// Yosemitech answers these with a malformed frame, or not at all. Its firmwares differ in which read they expect.
void ModbusProbe::wake() {
  if (profile_->wake_register) {
    std::ignore = link_.read(device_, {*profile_->wake_register});
    std::ignore = link_.send_empty(device_, ModbusLink::read_function, *profile_->wake_register);
  }
  if (profile_->start_register) {
    std::ignore = link_.send_empty(device_, ModbusLink::write_function, *profile_->start_register);
  }
}

Result<> ModbusProbe::start_measuring() {
  if (!profile_->trigger) return {};
  const auto& trigger = *profile_->trigger;
  auto wait = trigger.wait;
  if (trigger.wait_register) {
    const auto stated = link_.read(device_, {*trigger.wait_register});
    if (stated && stated->front() > 0 && stated->front() <= 10'000) wait = Millis{stated->front()};
  }
  PONDWATCH_TRY(link_.write(device_, trigger.address, trigger.value));
  link_.wait(wait);
  return {};
}

Result<ModbusProbe::Measures> ModbusProbe::read_blocks(bool with_saturation) {
  Measures measures;
  std::optional<Error> failure;
  bool any_answer = false;
  for (const auto& block : profile_->blocks) {
    if (!with_saturation && block.values.size() == 1 && block.values.front().measure == saturation_measure) continue;
    // RTU replies do not say what they answer, so after a timeout a late one could pass for the next block.
    const bool unsafe = failure && !failure->bad_input;
    const auto registers = unsafe ? Result<Registers>(fail(*failure)) : link_.read(device_, block.span);
    if (!registers) failure = registers.error();
    any_answer = any_answer || registers;
    for (const auto& value : block.values) {
      if (registers && comes_with_warning(value, block.span, *registers)) measures.with_warning = true;
      measures.values.emplace(value.measure, registers.and_then([&](const Registers& reply) {
        return decode_value(value, block.span, reply);
      }));
    }
  }
  if (!any_answer) return fail(*failure);
  return measures;
}

}  // namespace pondwatch
