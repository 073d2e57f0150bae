#include "service/workbench/xlsx/archive.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <orcus/sax_parser.hpp>

namespace pondwatch::xlsx {
namespace {

constexpr std::size_t max_unpacked_bytes = std::size_t{256} << 20U;

// The parser reports an element's attributes before the element.
struct XmlHandler : orcus::sax_handler {
  const XmlEvents& events;
  Attributes attributes;
  std::string text;

  explicit XmlHandler(const XmlEvents& given) : events(given) {}
  void end_declaration(std::string_view /*name*/) { attributes.clear(); }
  void attribute(const orcus::sax::parser_attribute& one) {
    constexpr std::size_t most_attributes = 200;
    attributes.emplace(one.name, one.value);
    if (attributes.size() > most_attributes)
      throw Refusal("the workbook is damaged: an element has too many attributes");
  }
  void characters(std::string_view more, bool /*transient*/) { text += more; }
  void start_element(const orcus::sax::parser_element& element) {
    events.start(element.name, attributes);
    attributes.clear();
    text.clear();
  }
  void end_element(const orcus::sax::parser_element& element) { events.end(element.name, text); }
};

}  // namespace

Archive::Archive(const std::string& path) : zip_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  if (!zip_) throw Refusal("the workbook is damaged or cut short");
}

bool Archive::has(const std::string& part) const {
  return zip_name_locate(zip_.get(), part.c_str(), ZIP_FL_NOCASE) >= 0;
}

void Archive::parse(const std::string& part, const XmlEvents& events) {
  zip_stat_t stated{};
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(zip_.get(), part.c_str(), ZIP_FL_NOCASE),
                                                                zip_fclose);
  if (!file || zip_stat(zip_.get(), part.c_str(), ZIP_FL_NOCASE, &stated) != 0) {
    throw Refusal(fmt::format("the workbook is damaged: {}: {}", part, zip_strerror(zip_.get())));
  }
  if (stated.size > max_unpacked_bytes - unpacked_bytes_) {
    throw Refusal(fmt::format("the workbook unpacks to more than the limit of {} MiB; save the sheet as CSV",
                              max_unpacked_bytes >> 20U));
  }
  unpacked_bytes_ += stated.size;
  std::string xml(stated.size, '\0');
  // The second read finds a wrong checksum, or more bytes than were stated.
  char more = 0;
  if (zip_fread(file.get(), xml.data(), xml.size()) != std::ssize(xml) || zip_fread(file.get(), &more, 1) != 0) {
    throw Refusal(fmt::format("the workbook is damaged: {} cannot be unpacked", part));
  }
  XmlHandler handler(events);
  orcus::sax_parser<XmlHandler>(xml.data(), xml.size(), handler).parse();
}

}  // namespace pondwatch::xlsx
