#include "drivers/transport/byte_link.hpp"

#include <fcntl.h>
#include <linux/i2c-dev.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <map>
#include <system_error>
#include <thread>

namespace pondwatch {
namespace {

// The pause before taking a bus. With the time to open the port it outlasts Modbus's gap between frames at 2400 baud,
// and it is longer than `bus_lock_retry`, so a process that is waiting for the bus gets its turn.
constexpr Millis bus_rest = 20ms;
constexpr Millis bus_lock_retry = 4ms;
constexpr Millis bus_lock_patience = 15s;

Result<Descriptor> take_bus(const Path& path) {
  std::this_thread::sleep_for(bus_rest);
  Descriptor file(::open(path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  if (!file) {
    const bool forbidden = errno == EACCES || errno == EPERM;
    return fail("{}; {}", file_error("open", path).message,
                forbidden ? "add this user to the device's group (dialout or i2c)"
                          : "check that the adapter is plugged in and that `port` names it");
  }
  for (Millis waited{}; ::flock(file.get(), LOCK_EX | LOCK_NB) != 0; waited += bus_lock_retry) {
    if (waited > bus_lock_patience) return fail("another program holds {}; close it", path.string());
    std::this_thread::sleep_for(bus_lock_retry);
  }
  return file;
}

class SerialLink final : public ByteLink {
 public:
  SerialLink(Descriptor file, Path path) : file_(std::move(file)), path_(std::move(path)) {}

  Result<> write(std::string_view bytes) override {
    if (!write_all(file_, bytes)) return fail(file_error("write to", path_));
    return {};
  }

  Result<std::string> read(Millis wait) override {
    pollfd watched{file_.get(), POLLIN, 0};
    if (TEMP_FAILURE_RETRY(::poll(&watched, 1, static_cast<int>(wait.count()))) == 0) return std::string();
    std::array<char, 256> block{};
    const auto count = ::read(file_.get(), block.data(), block.size());
    if (count <= 0) return fail("{} has gone; check that the adapter is plugged in", path_.string());
    return std::string(block.data(), static_cast<std::size_t>(count));
  }

 private:
  Descriptor file_;
  Path path_;
};

class I2cLink final : public ByteLink {
 public:
  I2cLink(Descriptor file, int address) : file_(std::move(file)), address_(address) {}

  Result<> write(std::string_view bytes) override {
    if (!write_all(file_, bytes)) return unanswered();
    return {};
  }

  Result<std::string> read(Millis wait) override {
    std::this_thread::sleep_for(wait);
    std::array<char, 48> block{};
    const auto count = ::read(file_.get(), block.data(), block.size());
    if (count <= 0) return unanswered();
    return std::string(block.data(), static_cast<std::size_t>(count));
  }

 private:
  [[nodiscard]] Failure unanswered() const {
    return fail("no answer at I2C address {:#x} ({}); check power, SDA, SCL, and that the circuit is in I2C mode",
                address_, std::generic_category().message(errno));
  }

  Descriptor file_;
  int address_;
};

}  // namespace

Result<std::unique_ptr<ByteLink>> open_serial(const Device& device) {
  static const std::map<int, speed_t> speeds{{1200, B1200},   {2400, B2400},   {4800, B4800},   {9600, B9600},
                                             {19200, B19200}, {38400, B38400}, {57600, B57600}, {115200, B115200}};
  const auto& path = device.port.file;
  auto file = PONDWATCH_TRY(take_bus(path));
  termios mode{};
  ::cfmakeraw(&mode);
  mode.c_cflag |= CLOCAL | CREAD;
  ::cfsetspeed(&mode, speeds.at(device.line.baud));
  if (::tcsetattr(file.get(), TCSANOW, &mode) != 0 || ::tcflush(file.get(), TCIOFLUSH) != 0) {
    return fail("{}; check that `port` names a serial port", file_error("set up", path).message);
  }
  return std::make_unique<SerialLink>(std::move(file), path);
}

Result<std::unique_ptr<ByteLink>> open_i2c(const Device& device) {
  auto file = PONDWATCH_TRY(take_bus(device.port.file));
  if (::ioctl(file.get(), I2C_SLAVE, static_cast<long>(device.address)) != 0) {
    return fail("{}; check that `port` names an I2C bus", file_error("select an address on", device.port.file).message);
  }
  return std::make_unique<I2cLink>(std::move(file), device.address);
}

}  // namespace pondwatch
