#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

struct zip;

namespace pondwatch::xlsx {

// Worded for the user. It has to pass through the XML parser, so it is thrown.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Attributes = std::map<std::string, std::string, std::less<>>;

// Names are without their namespaces.
struct XmlEvents {
  std::function<void(std::string_view name, Attributes& attributes)> start = [](auto, auto&) {};
  std::function<void(std::string_view name, std::string_view text)> end = [](auto, auto) {};
};

// The XML files that a workbook is packed from.
class Archive {
 public:
  explicit Archive(const std::string& path);

  [[nodiscard]] bool has(const std::string& part) const;
  // Refuses once the parts read so far unpack to more than the limit.
  void parse(const std::string& part, const XmlEvents& events);

 private:
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::size_t unpacked_bytes_ = 0;
};

}  // namespace pondwatch::xlsx
