#include "service/daemon/past_reader.hpp"

#include "service/daemon/restore.hpp"

namespace pondwatch {

void PastReader::start(const store::Store& store) {
  for (const auto& import : store.reader().imports().value_or(std::vector<store::Import>{})) {
    imports_followed_ = std::max(imports_followed_, import.revision);
  }
}

void PastReader::read_books_again(const FarmSettings& farm) {
  for (const auto& pond : farm.ponds()) stale_.try_emplace(pond.id, false);
}

void PastReader::follow(FarmCore& core, store::Store& store, const std::shared_ptr<const Config>& config, Now now) {
  if (now.steady >= look_at_) {
    look_at_ = now.steady + 5s;
    look_for_imports(store);
  }
  if (!store.available()) stale_.clear();  // A new start reads everything.
  do {
    if (!job_.valid() && !stale_.empty()) begin(core, store, config, now.wall);
    if (!job_.valid() || job_.wait_for(0s) == std::future_status::timeout) return;
    conclude(core, store, config, now);
  } while (launch_ == std::launch::deferred);
}

void PastReader::look_for_imports(const store::Store& store) {
  for (const auto& import : store.reader().imports(imports_followed_).value_or(std::vector<store::Import>{})) {
    imports_followed_ = std::max(imports_followed_, import.revision);
    stale_[import.pond] = true;
  }
}

void PastReader::begin(const FarmCore& core, store::Store& store, const std::shared_ptr<const Config>& config,
                       Time now) {
  if (!store.changes().records.empty() || !store.changes().meals.empty()) return;  // The job would not see them.
  // The ponds take turns, so that one whose books keep changing holds up no other.
  auto next = stale_.upper_bound(request_.pond);
  auto entry = stale_.extract(next == stale_.end() ? stale_.begin() : next);
  const auto* pond = config->farm.find(entry.key());
  if (pond == nullptr) return;
  request_ = {std::move(entry.key()), entry.mapped(), config, core.farm().pond(*pond).records().revision()};
  const auto shared = launch_ == std::launch::deferred ? std::optional(store.reader()) : std::nullopt;
  job_ = std::async(launch_, [shared, request = request_, now]() -> Result<Past> {
    return read(shared ? *shared : PONDWATCH_TRY(store::Reader::open(request.config->farm.data_dir)), request, now);
  });
}

Result<PastReader::Past> PastReader::read(const store::Reader& reader, const Request& request, Time now) {
  Past past{PONDWATCH_TRY(read_books(*request.config, *request.config->farm.find(request.pond), reader, now))};
  if (!request.with_water) return past;
  auto& water = past.water.emplace();
  PONDWATCH_TRY(
      reader.each_sample(request.pond, {now - WaterHistory::span, now},
                         [&](std::string_view /*pond*/, const store::Sample& sample) { remember(water, sample); }));
  return past;
}

void PastReader::conclude(FarmCore& core, store::Store& store, const std::shared_ptr<const Config>& config, Now now) {
  auto past = job_.get();
  if (!past) return store.note_failed_read(past.error());
  const auto* pond = config->farm.find(request_.pond);
  if (pond == nullptr) return;
  if (request_.config != config || core.farm().pond(*pond).records().revision() != request_.revision) {
    stale_[request_.pond] = stale_[request_.pond] || request_.with_water;
    return;
  }
  core.replace_past(*pond, std::move(past->books), std::move(past->water), now);
}

}  // namespace pondwatch
