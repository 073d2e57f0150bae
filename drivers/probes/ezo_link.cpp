#include "drivers/probes/ezo_link.hpp"

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

constexpr Millis ezo_setting_time = 300ms;
constexpr Millis ezo_reading_time = 900ms;  // The slowest circuit's.

Failure ezo_rejects(std::string_view command) {
  return bad_input("the circuit rejects \"{}\"; check the model", command);
}

class EzoUart final : public EzoLink {
 public:
  explicit EzoUart(std::unique_ptr<ByteLink> serial) : serial_(std::move(serial)) {}

  Result<> quieten() override {
    // Noise at power-up sits in the circuit's buffer and spoils the first command, so that may be rejected.
    const auto first = set("C,0");
    return !first && first.error().bad_input ? set("C,0") : first;
  }

  Result<> set(std::string_view command) override {
    PONDWATCH_TRY(exchange(command, Expect::nothing));
    return {};
  }
  Result<std::string> ask(std::string_view command) override { return exchange(command, Expect::query); }
  Result<std::string> take_reading() override { return exchange("R", Expect::data); }

 private:
  enum class Expect { nothing, query, data };
  static constexpr std::size_t longest_line = 200;
  static constexpr int most_lines = 32;
  static constexpr Millis patience = 2500ms;

  // nullopt once the circuit has been silent for `wait`.
  Result<std::optional<std::string>> next_line(Millis wait) {
    while (pending_.find('\r') == std::string::npos) {
      if (pending_.size() > longest_line) return noise();
      const auto bytes = PONDWATCH_TRY(serial_->read(wait));
      if (bytes.empty()) return std::nullopt;
      pending_ += bytes;
    }
    const auto end = pending_.find('\r');
    std::string line(trim(std::string_view(pending_).substr(0, end)));
    pending_.erase(0, end + 1);
    return line;
  }

  // The answer is the last fitting line before "*OK", as a circuit in continuous mode may send an older one first.
  // A circuit can be set to send no "*OK"; then a short silence ends the answer.
  Result<std::string> exchange(std::string_view command, Expect expect) {
    PONDWATCH_TRY(serial_->write(fmt::format("{}\r", command)));
    std::optional<std::string> answer;
    if (expect == Expect::nothing) answer = "";
    for (int count = 0; count < most_lines; ++count) {
      const auto line = PONDWATCH_TRY(next_line(answer && !confirms_ ? ezo_setting_time : patience));
      if (!line) {
        if (answer && !confirms_) return *answer;
        return fail("no answer to \"{}\"; check power, that TX goes to RX, the baud rate, and UART mode", command);
      }
      if (*line == "*OK") {
        confirms_ = true;
        if (answer) return *answer;
      } else if (line->starts_with('*')) {
        PONDWATCH_TRY(check_notice(*line, command));
      } else if (expect != Expect::nothing && !line->empty() && line->starts_with('?') == (expect == Expect::query)) {
        answer = line;
      }
    }
    return noise();
  }

  static Result<> check_notice(std::string_view line, std::string_view command) {
    if (line == "*ER") return ezo_rejects(command);
    if (line == "*OV" || line == "*UV") {
      return fail("the circuit's supply is too {}; check its power", line == "*OV" ? "high" : "low");
    }
    // A restart has lost the compensation that was just sent.
    if (line == "*RS" || line == "*RE") return fail("the circuit restarted; if this repeats, check its power");
    return {};
  }

  static Failure noise() { return fail("only noise arrives; check the baud rate and the ground wire"); }

  std::unique_ptr<ByteLink> serial_;
  std::string pending_;
  bool confirms_ = false;
};

class EzoI2c final : public EzoLink {
 public:
  explicit EzoI2c(std::unique_ptr<ByteLink> i2c) : i2c_(std::move(i2c)) {}

  Result<> quieten() override { return {}; }
  Result<> set(std::string_view command) override {
    PONDWATCH_TRY(ask(command));
    return {};
  }
  Result<std::string> ask(std::string_view command) override { return exchange(command, ezo_setting_time); }
  Result<std::string> take_reading() override { return exchange("R", ezo_reading_time); }

 private:
  enum Status { success = 1, rejected = 2, busy = 254 };

  // A Raspberry Pi's I2C sets bit 7 of some bytes. Replies are ASCII, so only "busy" and "no data" (255) really have
  // it.
  static std::string without_stray_bits(std::string reply) {
    for (std::size_t i = 0; i < reply.size(); ++i) {
      const auto byte = static_cast<unsigned char>(reply[i]);
      if (i > 0 || byte < busy) reply[i] = static_cast<char>(byte & 0x7FU);
    }
    return reply;
  }

  // A reply is a status byte, text and a NUL.
  Result<std::string> exchange(std::string_view command, Millis wait) {
    PONDWATCH_TRY(i2c_->write(command));
    for (int attempt = 0; attempt < 15; ++attempt) {
      const auto reply = without_stray_bits(PONDWATCH_TRY(i2c_->read(attempt == 0 ? wait : 100ms)));
      const int status = reply.empty() ? 0 : static_cast<unsigned char>(reply.front());
      if (status == busy) continue;
      if (status == rejected) return ezo_rejects(command);
      const auto end = reply.find('\0');
      if (status == success && end != std::string::npos) return reply.substr(1, end - 1);
      return fail("no data for \"{}\" (status {}); check the I2C wires and their pull-ups", command, status);
    }
    return fail("the circuit stays busy; switch it off and on");
  }

  std::unique_ptr<ByteLink> i2c_;
};

}  // namespace

std::unique_ptr<EzoLink> ezo_over_uart(std::unique_ptr<ByteLink> serial) {
  return std::make_unique<EzoUart>(std::move(serial));
}

std::unique_ptr<EzoLink> ezo_over_i2c(std::unique_ptr<ByteLink> i2c) {
  return std::make_unique<EzoI2c>(std::move(i2c));
}

}  // namespace pondwatch
