#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pondwatch {

// The strokes that every chart is made of. Text is escaped here.
class SvgCanvas {
 public:
  static constexpr double width = 720;

  struct LegendEntry {
    std::string_view name;
    std::string_view colour;
    bool dashed = false;
  };

  // Okabe and Ito's colours, which stay apart for colour-blind readers.
  static std::string_view colour(std::size_t series);
  // An estimate, as the reader's font is unknown.
  static double text_width(std::string_view text);

  // `anchor` is "start", "middle" or "end"; `y` is the middle of the letters.
  void text(double x, double y, std::string_view anchor, std::string_view words, std::string_view fill = "#44515c");
  void upright_text(double x, double y, std::string_view words);
  void line(double x1, double y1, double x2, double y2, std::string_view stroke, bool dashed = false);
  void box(double x, double y, double box_width, double box_height, std::string_view fill);
  void path(std::string_view steps, std::string_view stroke, double thickness, bool dashed = false, double opacity = 1);
  // Along the top, from `left`. Returns the height it took.
  double legend(double left, std::span<const LegendEntry> entries);

  [[nodiscard]] std::string finish(double height, std::string_view title) const;

 private:
  std::string body_;
};

}  // namespace pondwatch
