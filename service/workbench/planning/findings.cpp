#include "service/workbench/planning/findings.hpp"

#include <ostream>

#include "proto/base/strings.hpp"

namespace pondwatch::planning {

Findings::Findings(std::string_view title, std::string_view subtitle, const Names& warnings)
    : text_(fmt::format("{}\n{}\n", printable(title, 200), subtitle)), page_(title, subtitle) {
  for (const auto& warning : warnings) paragraph(fmt::format("Warning: {}.", printable(warning, 600)));
}

void Findings::heading(std::string_view text) {
  text_ += fmt::format("\n{}\n", text);
  page_.heading(text);
}

void Findings::paragraph(std::string_view text) {
  text_ += fmt::format("{}\n", text);
  page_.paragraph(text);
}

void Findings::table(const TextTable& table) {
  text_ += to_text(table);
  page_.table(table);
}

Result<> Findings::deliver(const Request& request, std::string_view json, std::ostream& out) const {
  if (!request.report.empty()) PONDWATCH_TRY(page_.save(request.report));
  if (request.json) {
    out << json << '\n';
  } else {
    out << text_;
  }
  return {};
}

std::string three_places(double value) { return is_blank(value) ? "-" : fmt::format("{:.3f}", value); }

std::string as_percent(double share) { return is_blank(share) ? "-" : fmt::format("{:.1f}%", 100 * share); }

std::string verdict_against(std::string_view baseline, std::string_view measure, double model_lead,
                            const std::string& model_figure, const std::string& baseline_figure) {
  if (model_figure == baseline_figure) return fmt::format("The model only ties with {} on {}.", baseline, measure);
  return fmt::format("The model {} {} on {}: {} against {}.", model_lead > 0 ? "beats" : "loses to", baseline, measure,
                     model_figure, baseline_figure);
}

}  // namespace pondwatch::planning
