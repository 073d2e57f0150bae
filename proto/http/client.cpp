#include "proto/http/client.hpp"

#include <fcntl.h>
#include <httplib.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

std::string_view explain_http_status(int status) {
  if (status == 401 || status == 403) return "; check the token or secret";
  if (status == 410) return ", the address is gone for good; correct it and reload";
  if (status == 429) return ", too many messages";
  return status / 100 == 3 || status == 404 ? "; check the address" : "";
}

std::string_view explain_http_error(httplib::Error error) {
  switch (error) {
    case httplib::Error::Connection:
    case httplib::Error::ConnectionTimeout:
      return "cannot connect";
    case httplib::Error::SSLLoadingCerts:
      return "cannot read ca_file";
    case httplib::Error::SSLConnection:
      return "the TLS handshake failed";
    case httplib::Error::SSLServerVerification:
      return "its certificate is refused; check the address, ca_file and this box's date";
    default:
      return "no answer";
  }
}

// Writing to a server that has hung up must not end the process.
void block_sigpipe_in_this_thread() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

Millis parse_retry_after(const std::string& header, Time now) {
  constexpr double a_year_s = 365 * 86'400;
  if (const auto seconds = parse_finite(header)) {
    return std::chrono::seconds{static_cast<int>(std::clamp(*seconds, 0.0, a_year_s))};
  }
  std::tm date{};
  if (::strptime(header.c_str(), "%a, %d %b %Y %T GMT", &date) == nullptr) return 0ms;
  return std::max(Time{std::chrono::seconds{::timegm(&date)}} - now, 0ms);
}

HttpCall::HttpCall(HttpRequest request, std::function<void()> on_done, Millis time_limit)
    : request_(std::move(request)), deadline_(std::chrono::steady_clock::now() + time_limit) {
  std::promise<Result<HttpReply>> promise;
  reply_ = promise.get_future().share();
  thread_ = std::thread([this, time_limit, on_done = std::move(on_done), promise = std::move(promise)]() mutable {
    block_sigpipe_in_this_thread();
    try {
      promise.set_value(perform(time_limit));
    } catch (const std::exception& error) {
      promise.set_value(fail("{}: {}", request_.address.origin, error.what()));
    }
    if (on_done) on_done();
  });
}

HttpCall::~HttpCall() {
  break_off();
  thread_.join();
}

std::optional<Result<>> HttpCall::outcome(Millis wait) {
  if (reply_.wait_for(wait) != std::future_status::ready) {
    if (std::chrono::steady_clock::now() >= deadline_) break_off();
    return std::nullopt;
  }
  const auto& reply = reply_.get();
  if (!reply) return fail(reply.error());
  if (reply->status / 100 == 2) return Result<>();
  return fail("{}: HTTP {}{}", request_.address.origin, reply->status, explain_http_status(reply->status));
}

Result<HttpReply> HttpCall::await_reply() {
  if (reply_.wait_until(deadline_) != std::future_status::ready) break_off();
  return reply_.get();
}

// httplib's own timeouts start again with every byte, and its stop() waits for a connection or handshake to finish.
void HttpCall::break_off() {
  const std::lock_guard lock(mutex_);
  broken_off_ = true;
  if (socket_) ::shutdown(socket_.get(), SHUT_RDWR);
}

Result<HttpReply> HttpCall::perform(Millis time_limit) {
  httplib::Client client(request_.address.origin);
  client.set_connection_timeout(time_limit / 2);  // Leaves time for a host's second address.
  client.set_read_timeout(time_limit);
  client.set_url_encode(false);
  if (request_.ca_file) client.set_ca_cert_path(request_.ca_file->string());
  client.set_socket_options([this](int socket) {
    // A copy for break_off(), as httplib may close its own at any time and the number be used again.
    const std::lock_guard lock(mutex_);
    socket_ = Descriptor(::fcntl(socket, F_DUPFD_CLOEXEC, 0));
    if (broken_off_) ::shutdown(socket, SHUT_RDWR);
  });

  httplib::Request outgoing;
  outgoing.method = request_.method;
  outgoing.path = request_.address.path;
  if (!request_.query.empty()) {
    outgoing.path = httplib::append_query_params(outgoing.path, {request_.query.begin(), request_.query.end()});
  }
  outgoing.headers = {request_.headers.begin(), request_.headers.end()};
  outgoing.headers.emplace("User-Agent", "pondwatch");
  outgoing.body = request_.body;

  HttpReply reply;
  const auto wants_more = [&] { return reply.body.size() < request_.max_reply_bytes; };
  outgoing.response_handler = [&](const httplib::Response& response) {
    reply.status = response.status;
    reply.retry_after = response.get_header_value("Retry-After");
    return wants_more();
  };
  outgoing.content_receiver = [&](const char* bytes, std::size_t size, auto /*offset*/, auto /*total*/) {
    reply.body.append(bytes, std::min(size, request_.max_reply_bytes - reply.body.size()));
    return wants_more();
  };
  const auto result = client.send(outgoing);
  if (result) reply.status = result->status;  // A 204 reaches neither handler.
  const bool read_enough = reply.status != 0 && !wants_more();
  if (result || read_enough) return reply;
  return fail("{}: {}", request_.address.origin, explain_http_error(result.error()));
}

}  // namespace pondwatch
