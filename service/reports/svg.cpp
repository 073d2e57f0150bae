#include "service/reports/svg.hpp"

#include <array>

#include "proto/base/strings.hpp"
#include "service/reports/chart.hpp"
#include "service/reports/text_table.hpp"

namespace pondwatch {

std::string escape_markup(std::string_view text) {
  std::string escaped;
  while (true) {
    const auto end = text.find_first_of("&<>\"'\n\r\t");
    escaped += printable(text.substr(0, end), text.size());
    if (end == std::string_view::npos) return escaped;
    constexpr std::array<std::string_view, 5> entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    const auto index = std::string_view("&<>\"'").find(text[end]);
    escaped += index < entities.size() ? entities.at(index) : " ";
    text.remove_prefix(end + 1);
  }
}

std::string_view SvgCanvas::colour(std::size_t series) {
  constexpr std::array<std::string_view, 8> colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                    "#e69f00", "#56b4e9", "#333333", "#999999"};
  return colours.at(series % colours.size());
}

double SvgCanvas::text_width(std::string_view text) {
  return 6.8 * static_cast<double>(display_width(printable(text)));
}

void SvgCanvas::text(double x, double y, std::string_view anchor, std::string_view words, std::string_view fill) {
  body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)", x, y + 4, anchor, fill,
                       escape_markup(words));
}

void SvgCanvas::upright_text(double x, double y, std::string_view words) {
  body_ += fmt::format(R"svg(<g transform="translate({:.1f} {:.1f}) rotate(-90)">)svg", x, y);
  text(0, 0, "middle", words);
  body_ += "</g>";
}

void SvgCanvas::line(double x1, double y1, double x2, double y2, std::string_view stroke, bool dashed) {
  path(fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", x1, y1, x2, y2), stroke, 1, dashed);
}

void SvgCanvas::box(double x, double y, double box_width, double box_height, std::string_view fill) {
  body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x, y, box_width,
                       box_height, fill);
}

void SvgCanvas::path(std::string_view steps, std::string_view stroke, double thickness, bool dashed, double opacity) {
  if (steps.empty()) return;
  body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}"{}{}/>)", steps, stroke, thickness,
                       dashed ? R"( stroke-dasharray="5 5")" : "",
                       opacity < 1 ? fmt::format(R"( opacity="{}")", opacity) : "");
}

double SvgCanvas::legend(double left, std::span<const LegendEntry> entries) {
  constexpr double row_height = 20;
  double x = left;
  double height = 0;
  for (const auto& entry : entries) {
    if (entry.name.empty()) continue;
    const double needed = 26 + text_width(entry.name);
    if (height == 0 || x + needed > width) {
      x = left;
      height += row_height;
    }
    const double y = height - row_height / 2;
    path(fmt::format("M{:.1f} {:.1f}h16", x, y), entry.colour, entry.dashed ? 2 : 4, entry.dashed);
    text(x + 24, y, "start", printable(entry.name));
    x += needed + 12;
  }
  return height;
}

std::string SvgCanvas::finish(double height, std::string_view title) const {
  return fmt::format(R"(<svg viewBox="0 0 {} {:.0f}" role="img" aria-label="{}" font-size="12" stroke-linecap="round" )"
                     R"(stroke-linejoin="round">{}</svg>)",
                     width, height, escape_markup(title), body_);
}

}  // namespace pondwatch
