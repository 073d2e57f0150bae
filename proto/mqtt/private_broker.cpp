#include "proto/mqtt/private_broker.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

sockaddr_in loopback_address(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

std::string mosquitto_config(const Path& folder, int port, const BrokerOptions& options) {
  std::string text;
  // As root it would change to a user who cannot read the folder, and that would also let it outlive us.
  if (::geteuid() == 0) text += "user root\n";
  if (options.persistence) text += fmt::format("persistence true\npersistence_location {}/\n", folder.string());
  if (options.tuned) {
    text += "autosave_interval 60\nmax_queued_messages 500000\nmax_inflight_messages 1000\nset_tcp_nodelay true\n";
  }
  return text + fmt::format("allow_anonymous {}\nlistener {} 127.0.0.1\n{}\n", options.anonymous, port, options.extra);
}

}  // namespace

Result<int> free_port() {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  auto address = loopback_address(0);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0) {
    return fail(file_error("find a free port on", "127.0.0.1"));
  }
  return ntohs(address.sin_port);
}

bool port_is_open(int port) {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const auto address = loopback_address(port);
  return ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

Result<PrivateBroker> PrivateBroker::start(const Path& folder, const BrokerOptions& options) {
  if (!find_program("mosquitto"))
    return fail("Mosquitto is not installed. Install it with: sudo apt install mosquitto");
  PONDWATCH_TRY(make_folder(folder));
  // Another program can take a free port before Mosquitto does.
  for (int attempt = 1;; ++attempt) {
    PrivateBroker broker(std::filesystem::absolute(folder),
                         options.port != 0 ? options.port : PONDWATCH_TRY(free_port()));
    PONDWATCH_TRY(write_file(folder / "mosquitto.conf", mosquitto_config(broker.folder_, broker.port_, options)));
    const auto started = broker.restart();
    if (started) return broker;
    if (attempt == 3 || options.port != 0) return fail(started.error());
  }
}

Result<> PrivateBroker::restart() {
  stop();
  const auto log_file = folder_ / "mosquitto.log";
  const auto old_log_bytes = log().size();
  process_ = PONDWATCH_TRY(ChildProcess::start(
      {.command = {"mosquitto", "-c", folder_ / "mosquitto.conf"}, .output = log_file, .errors = log_file}));
  // Its own word that it listens, since an open port could be someone else's.
  for (auto waited = 0ms; waited < 60s && !process_->wait(10ms); waited += 10ms) {
    if (log().find(" running\n", old_log_bytes) != std::string::npos) return {};
  }
  stop();
  const auto text = log();
  return fail("Mosquitto did not start: {}", trim(std::string_view(text).substr(std::min(old_log_bytes, text.size()))));
}

std::string PrivateBroker::url() const { return fmt::format("tcp://127.0.0.1:{}", port_); }

MqttSettings PrivateBroker::settings() const { return {url()}; }

std::string PrivateBroker::log() const { return read_file(folder_ / "mosquitto.log", 64 << 20).value_or(""); }

void PrivateBroker::stop() { process_.reset(); }

void PrivateBroker::kill() {
  if (process_) process_->kill();
  process_.reset();
}

}  // namespace pondwatch
