#include "models/common/progress.hpp"

#include <utility>

#include "proto/system/log.hpp"

namespace pondwatch {

ProgressCallback log_progress(std::string label) {
  return [label = std::move(label)](const Progress& progress) {
    const int stride = progress.steps / 19 + 1;
    if (progress.step != 1 && progress.step != progress.steps && progress.step % stride != 0) return;
    std::string line = fmt::format("{}: {} {} of {}", label, progress.stage, progress.step, progress.steps);
    if (progress.loss) line += fmt::format(", loss {:.4g}", *progress.loss);
    if (progress.validation_loss) line += fmt::format(", validation {:.4g}", *progress.validation_loss);
    log::write(log::Severity::info, line);
  };
}

}  // namespace pondwatch
