#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/system/files.hpp"
#include "proto/types/web_address.hpp"

namespace pondwatch {

inline constexpr Millis http_time_limit = 20s;

struct HttpRequest {
  std::string method = "POST";
  WebAddress address;
  std::vector<std::pair<std::string, std::string>> query;  // Escaped, and added to the address.
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  std::optional<Path> ca_file;      // Without it, the system's authorities.
  std::size_t max_reply_bytes = 0;  // The rest of the reply's body is left unread.
};

struct HttpReply {
  int status = 0;
  std::string body;
  std::string retry_after;  // That header, if any.
};

// How long a Retry-After header asks to wait: it gives seconds or a date. 0 if it is unreadable or past.
Millis parse_retry_after(const std::string& header, Time now);

// One request on a thread of its own. Redirects are not followed, as they would carry a token to another host.
// Errors name only the address's origin.
class HttpCall {
 public:
  // `on_done` is called from that thread.
  explicit HttpCall(HttpRequest request, std::function<void()> on_done = {}, Millis time_limit = http_time_limit);
  // Breaks it off.
  ~HttpCall();

  // Success is a 2xx answer; nullopt while it is under way. Asking is also what enforces the time limit.
  std::optional<Result<>> outcome(Millis wait = 0ms);
  // Waits, up to the time limit, for an answer of any status.
  Result<HttpReply> await_reply();

 private:
  Result<HttpReply> perform(Millis time_limit);
  void break_off();

  const HttpRequest request_;
  const std::chrono::steady_clock::time_point deadline_;
  std::mutex mutex_;  // Guards the next two.
  Descriptor socket_;
  bool broken_off_ = false;
  std::shared_future<Result<HttpReply>> reply_;
  std::thread thread_;
};

}  // namespace pondwatch
