#include "service/reports/output_file.hpp"

#include <filesystem>
#include <vector>

namespace pondwatch {

Result<> check_output_file(const Path& output, std::span<const std::string> inputs,
                           const std::optional<std::string>& input_model) {
  std::vector<std::string> all_inputs(inputs.begin(), inputs.end());
  if (input_model) all_inputs.push_back(*input_model);
  std::error_code ignored;
  for (const auto& input : all_inputs) {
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
