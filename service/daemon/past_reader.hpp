#pragma once

#include <future>
#include <map>

#include "service/config/config.hpp"
#include "service/farm/core.hpp"
#include "service/store/store.hpp"

namespace pondwatch {

// Reads a pond's past again when an import has changed it, or a reload its settings. That can take a while, so it is
// done one pond at a time beside the loop, and counts only if the pond's books have not changed meanwhile.
class PastReader {
 public:
  // With `deferred` there is no thread.
  explicit PastReader(std::launch launch) : launch_(launch) {}

  // The core has just been given all that is stored.
  void start(const store::Store& store);
  void read_books_again(const FarmSettings& farm);

  // Call it on every turn.
  void follow(FarmCore& core, store::Store& store, const std::shared_ptr<const Config>& config, Now now);
  [[nodiscard]] bool busy() const { return job_.valid() || !stale_.empty(); }

 private:
  struct Past {
    PondRecords::Kept books;
    std::optional<WaterHistory> water;
  };
  struct Request {
    std::string pond;
    bool with_water = false;
    std::shared_ptr<const Config> config;
    std::int64_t revision = 0;  // Of the pond's books.
  };

  static Result<Past> read(const store::Reader& reader, const Request& request, Time now);
  void look_for_imports(const store::Store& store);
  void begin(const FarmCore& core, store::Store& store, const std::shared_ptr<const Config>& config, Time now);
  void conclude(FarmCore& core, store::Store& store, const std::shared_ptr<const Config>& config, Now now);

  std::launch launch_;
  std::int64_t imports_followed_ = 0;
  Millis look_at_{};
  std::map<std::string, bool> stale_;  // Ponds, and whether their samples are too.
  Request request_;
  std::future<Result<Past>> job_;
};

}  // namespace pondwatch
