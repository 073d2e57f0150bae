#include "proto/http/client.hpp"

#include <gtest/gtest.h>
#include <httplib.h>

#include <atomic>

#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

class HttpClient : public testing::Test {
 protected:
  HttpClient() {
    server_.Get("/echo", [](const httplib::Request& request, httplib::Response& response) {
      response.set_content(request.get_param_value("text"), "text/plain");
    });
    server_.Get("/empty", [](const auto& /*request*/, httplib::Response& response) { response.status = 204; });
    server_.Get("/moved", [](const auto& /*request*/, httplib::Response& response) { response.set_redirect("/echo"); });
    server_.Get("/endless", [this](const auto& /*request*/, httplib::Response& response) {
      response.set_chunked_content_provider("text/plain", [this](std::size_t /*offset*/, httplib::DataSink& sink) {
        streaming_ = true;
        return sink.write("x", 1);
      });
    });
    origin_ = fmt::format("http://127.0.0.1:{}", server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    wait_until([this] { return server_.is_running(); });
  }
  ~HttpClient() override { server_.stop(); }

  [[nodiscard]] HttpRequest get(const std::string& path, std::size_t max_reply_bytes = 0) const {
    return {.method = "GET", .address = {origin_, path}, .max_reply_bytes = max_reply_bytes};
  }

  std::atomic<bool> streaming_ = false;
  std::string origin_;
  httplib::Server server_;
  std::jthread thread_;
};

TEST_F(HttpClient, EscapesTheQueryAndReturnsTheBody) {
  auto request = get("/echo", 100);
  request.query = {{"text", "Power1 0&a=+%20溶"}};
  const auto reply = must(HttpCall(request).await_reply());
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.body, "Power1 0&a=+%20溶");
}

TEST_F(HttpClient, OnlyA2xxAnswerIsSuccessAndErrorsHideThePath) {
  const auto outcome = [&](const std::string& path) {
    const auto result = HttpCall(get(path)).outcome(patience).value();
    return result ? "sent" : result.error().message;
  };
  EXPECT_EQ(outcome("/empty"), "sent");
  EXPECT_EQ(outcome("/moved"), origin_ + ": HTTP 302; check the address");
  EXPECT_EQ(outcome("/secret-topic"), origin_ + ": HTTP 404; check the address");
}

TEST_F(HttpClient, ReadsNoMoreOfABodyThanAskedFor) {
  EXPECT_EQ(must(HttpCall(get("/endless")).await_reply()).body, "");
  EXPECT_EQ(must(HttpCall(get("/endless", 5)).await_reply()).body, "xxxxx");
}

TEST_F(HttpClient, TheTimeLimitHoldsWhileBytesKeepComing) {
  EXPECT_FALSE(HttpCall(get("/endless", SIZE_MAX), {}, 100ms).await_reply());
}

TEST_F(HttpClient, DestroyingACallBreaksItOff) {
  std::atomic<bool> done = false;
  {
    HttpCall call(
        get("/endless", SIZE_MAX), [&] { done = true; }, 24h);
    ASSERT_TRUE(wait_until([&] { return streaming_.load(); }));
    EXPECT_FALSE(call.outcome());
  }
  EXPECT_TRUE(done);
}

}  // namespace
}  // namespace pondwatch::test
