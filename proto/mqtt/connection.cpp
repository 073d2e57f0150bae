#include "proto/mqtt/connection.hpp"

#include <mutex>

#include "proto/base/strings.hpp"
#include "proto/mqtt/tls_check.hpp"
#include "proto/system/log.hpp"
#include "proto/system/secret.hpp"

namespace pondwatch {
namespace {

constexpr int at_least_once = 1;
constexpr auto keep_alive = 15s;
constexpr auto connect_timeout = 5s;
constexpr auto answer_timeout = 30s;  // A backlog may be ahead of the answer to a subscription.
constexpr auto session_expiry = 30 * 24h;

// Paho starts its threads with its first client and stops them with its last, without guarding one against the other.
std::mutex& paho_lifetime_mutex() {
  static std::mutex mutex;
  return mutex;
}

// Throws what the operation failed with.
bool await_token(mqtt::token& token, const std::function<bool()>& give_up) {
  for (auto waited = 0ms; waited < answer_timeout && !give_up(); waited += 100ms) {
    if (token.wait_for(100ms)) return true;
  }
  return false;
}

mqtt::ssl_options paho_tls_options(const MqttSettings& settings, const MqttAccount& account,
                                   const std::string& key_password) {
  mqtt::ssl_options tls;
  tls.set_enable_server_cert_auth(true);
  tls.set_verify(true);  // The host name; off by default.
  if (settings.ca_file) tls.set_trust_store(*settings.ca_file);
  if (account.cert_file) tls.set_key_store(*account.cert_file);
  if (account.key_file) tls.set_private_key(*account.key_file);
  // Never empty, or OpenSSL would ask on the terminal for the password of an encrypted key.
  tls.set_private_key_password(key_password.empty() ? " " : key_password);
  return tls;
}

mqtt::connect_options paho_connect_options(const MqttOptions& options, const MqttConnection::Session& session) {
  mqtt::connect_options connect;
  connect.set_mqtt_version(MQTTVERSION_5);
  connect.set_clean_session(false);  // MQTT 3's flag, which Paho refuses together with version 5.
  connect.set_clean_start(!options.persistent_session);
  connect.set_keep_alive_interval(keep_alive);
  connect.set_connect_timeout(connect_timeout);
  mqtt::properties properties;
  properties.add({mqtt::property::MAXIMUM_PACKET_SIZE, static_cast<std::int32_t>(options.max_packet_bytes)});
  if (options.persistent_session && !session.ends_with_connection) {
    properties.add({mqtt::property::SESSION_EXPIRY_INTERVAL, static_cast<std::int32_t>(session_expiry / 1s)});
  }
  connect.set_properties(properties);
  if (const auto& will = options.will) {
    connect.set_will(mqtt::will_options(will->topic, will->payload, at_least_once, will->retained));
  }
  return connect;
}

// What a CONNACK's code means, or nothing if the connection never got that far.
std::string explain_refusal(const mqtt::exception& error, const MqttAccount& account) {
  const int code = error.get_return_code() > 0 ? error.get_return_code() : error.get_reason_code();
  if (code == MQTTREASONCODE_BAD_USER_NAME_OR_PASSWORD || code == MQTTREASONCODE_NOT_AUTHORIZED) {
    if (!account.username) return "it refuses clients without an account. Set username and password_file under [mqtt]";
    return fmt::format("it refuses the user \"{}\". Check username and password_file", printable(*account.username));
  }
  constexpr int mqtt3_unacceptable_version = 1;
  if (code == mqtt3_unacceptable_version || code == MQTTREASONCODE_UNSUPPORTED_PROTOCOL_VERSION)
    return "it does not speak MQTT 5";
  return code > 0 ? fmt::format("it answers \"{}\"", mqtt::exception::reason_code_str(code)) : "";
}

std::size_t ticket_of(const mqtt::token& token) { return reinterpret_cast<std::uintptr_t>(token.get_user_context()); }

}  // namespace

MqttConnection::MqttConnection(const MqttSettings& settings, const MqttOptions& options, Events events, Session session)
    : settings_(settings),
      options_(options),
      events_(std::move(events)),
      session_(std::move(session)),
      warned_(options.quiet) {}

MqttConnection::~MqttConnection() {
  const std::lock_guard lock(paho_lifetime_mutex());
  client_.reset();
}

Result<> MqttConnection::connect(const std::function<bool()>& give_up) {
  const auto& account = settings_.account(options_.role);
  const auto key_password = account.key_password_file ? PONDWATCH_TRY(read_secret(*account.key_password_file)) : "";
  auto connect = paho_connect_options(options_, session_);
  if (account.username) connect.set_user_name(*account.username);
  if (account.password_file) connect.set_password(PONDWATCH_TRY(read_secret(*account.password_file)));
  if (settings_.tls()) connect.set_ssl(paho_tls_options(settings_, account, key_password));

  std::string reason;
  try {
    if (!client_) create();
    if (const auto token = client_->connect(connect); await_token(*token, give_up)) {
      resumed_ = token->get_connect_response().is_session_present();
      return {};
    }
  } catch (const mqtt::exception& error) {
    reason = explain_refusal(error, account);
    if (reason.empty() && settings_.tls()) reason = explain_tls_failure(settings_, account, key_password);
  }
  return fail("{}", reason.empty() ? "no answer. Check that the broker is running and that mqtt.url is right" : reason);
}

// Handlers are set before connecting, or the session's queued messages would be acknowledged unseen.
void MqttConnection::create() {
  mqtt::create_options create(MQTTVERSION_5);
  create.set_max_buffered_messages(static_cast<int>(2 * window));  // The default of 100 also holds while connected.
  const std::lock_guard lock(paho_lifetime_mutex());
  client_ = std::make_unique<mqtt::async_client>(settings_.url, session_.client_id, create);
  client_->set_connection_lost_handler([this](const std::string& /*cause*/) { events_.dropped(); });
  client_->set_message_callback([this](const mqtt::const_message_ptr& message) {
    try {
      if (options_.on_message)
        options_.on_message(message->get_topic(), message->get_payload(), message->is_retained());
    } catch (const std::exception& error) {  // It would otherwise abort the process.
      log::error("A message on {} was not handled: {}", printable(message->get_topic()), error.what());
    }
  });
}

// One filter a request: Paho crashes on several with options.
Result<> MqttConnection::subscribe(const std::vector<std::string>& filters, const std::function<bool()>& give_up) {
  const mqtt::subscribe_options how(false, options_.retain_as_published);
  const auto pointless = [&] { return give_up() || !connected(); };
  std::vector<mqtt::token_ptr> tokens;
  try {
    for (const auto& filter : filters) tokens.push_back(client_->subscribe(filter, at_least_once, how));
  } catch (const mqtt::exception& error) {
    return fail("cannot subscribe: {}", error.what());
  }
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    try {
      if (!await_token(*tokens[i], pointless)) return fail("no answer to a subscription");
    } catch (const mqtt::exception& error) {
      if (!connected()) return fail("the connection broke while subscribing");
      log::error("The broker refuses the subscription to {}: {}", filters[i], error.get_reason_code_str());
    }
  }
  return {};
}

void MqttConnection::unsubscribe(const std::string& filter) {
  try {
    client_->unsubscribe(filter);
  } catch (const mqtt::exception& error) {
    log::debug("Cannot unsubscribe from {}: {}", filter, error.what());
  }
}

bool MqttConnection::send(const MqttMessage& message, std::size_t ticket) {
  const auto outgoing = mqtt::message::create(message.topic, message.payload, at_least_once, message.retained);
  if (message.expiry) {
    const auto seconds =
        std::min<std::int64_t>(std::chrono::ceil<std::chrono::seconds>(*message.expiry).count(), INT32_MAX);
    outgoing->set_properties({{mqtt::property::MESSAGE_EXPIRY_INTERVAL, static_cast<std::int32_t>(seconds)}});
  }
  try {
    client_->publish(outgoing, reinterpret_cast<void*>(static_cast<std::uintptr_t>(ticket)), *this);
    return true;
  } catch (const mqtt::exception& error) {
    log::debug("Cannot publish on {}: {}", message.topic, error.what());
    return false;
  }
}

void MqttConnection::on_success(const mqtt::token& token) { events_.delivered(ticket_of(token), true); }

void MqttConnection::on_failure(const mqtt::token& token) {
  if (token.get_reason_code() == mqtt::ReasonCode::NOT_AUTHORIZED && !warned_.exchange(true)) {
    log::error("The broker's access list does not let this account publish on {}", printable((*token.get_topics())[0]));
  }
  events_.delivered(ticket_of(token), false);
}

bool MqttConnection::connected() const { return client_ && client_->is_connected(); }

void MqttConnection::disconnect() {
  try {
    if (connected()) client_->disconnect(0)->wait_for(2s);
  } catch (const mqtt::exception& error) {
    log::debug("Cannot disconnect cleanly: {}", error.what());
  }
}

}  // namespace pondwatch
