#include "service/reports/output_file.hpp"

#include <filesystem>

namespace pondwatch {

Result<> check_output_file(const Path& output, std::span<const std::string> inputs) {
  std::error_code ignored;
  for (const auto& input : inputs) {
    if (std::filesystem::equivalent(output, input, ignored)) {
      return bad_input("{} is an input, and would be overwritten; choose another name", output.string());
    }
  }
  if (std::filesystem::is_directory(output, ignored)) return bad_input("{} is a folder, not a file", output.string());
  if (output.has_parent_path() && !std::filesystem::is_directory(output.parent_path(), ignored)) {
    return bad_input("cannot write {}: there is no such folder", output.string());
  }
  return {};
}

}  // namespace pondwatch
