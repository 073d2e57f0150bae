#include "service/workbench/planning/grounds_map.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "models/tabular/statistics.hpp"

namespace pondwatch::planning {
namespace {

constexpr std::string_view central_colour = "#b4400f";
constexpr std::string_view other_colour = "#a9c7dd";
constexpr double map_left_margin = 44;
constexpr double map_title_height = 26;
constexpr double map_axis_height = 24;

// Anticlockwise, as GeoJSON asks of an outer ring.
nlohmann::ordered_json geojson_box(double west, double east, double south, double north) {
  return nlohmann::ordered_json::array({{{west, south}, {east, south}, {east, north}, {west, north}, {west, south}}});
}

nlohmann::ordered_json geojson_geometry(const MapCell& cell, double degrees) {
  const double west = longitude_near(cell.longitude - degrees / 2, 0);
  const double east = west + degrees;
  const double south = std::max(cell.latitude - degrees / 2, -90.0);
  const double north = std::min(cell.latitude + degrees / 2, 90.0);
  if (east <= 180) return {{"type", "Polygon"}, {"coordinates", geojson_box(west, east, south, north)}};
  return {{"type", "MultiPolygon"},
          {"coordinates", {geojson_box(west, 180, south, north), geojson_box(-180, east - 360, south, north)}}};
}

std::string compass_degrees(double degrees, char positive, char negative) {
  const double size = std::abs(degrees);
  if (size == 0 || size == 180) return fmt::format("{:g}°", size);
  return fmt::format("{:g}°{}", size, degrees > 0 ? positive : negative);
}

// An equirectangular encoding of all the cells, shared by every panel.
struct MapFrame {
  double centre = 0;
  double west = 0;
  double east = 0;
  double south = 0;
  double north = 0;
  double scale = 0;  // Pixels a degree.

  MapFrame(const std::vector<MapCell>& cells, double degrees, double pixels) {
    Column longitudes;
    Column latitudes;
    for (const auto& cell : cells) {
      longitudes.push_back(cell.longitude);
      latitudes.push_back(cell.latitude);
    }
    centre = central_longitude(longitudes);
    for (double& longitude : longitudes) longitude = longitude_near(longitude, centre);
    west = std::ranges::min(longitudes) - degrees;
    east = std::ranges::max(longitudes) + degrees;
    south = std::ranges::min(latitudes) - degrees;
    north = std::ranges::max(latitudes) + degrees;
    scale = pixels / std::max(east - west, north - south);
  }

  [[nodiscard]] double x(double longitude) const { return (longitude - west) * scale; }
  [[nodiscard]] double y(double latitude) const { return (north - latitude) * scale; }
};

std::string map_graticule(const MapFrame& frame) {
  const double width = frame.x(frame.east);
  const double height = frame.y(frame.south);
  constexpr std::array steps{0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 90.0};
  const double step =
      *std::find_if(steps.begin(), steps.end() - 1, [&](double one) { return one * frame.scale >= 42; });
  auto svg = fmt::format(R"(<rect width="{:.1f}" height="{:.1f}" fill="#f3f7fa" stroke="#889"/>)", width, height);
  for (double longitude = std::ceil(frame.west / step) * step; longitude <= frame.east; longitude += step) {
    const double named = longitude_near(longitude, 0);
    svg += fmt::format(R"(<path d="M{0:.1f} 0V{1:.1f}" stroke="{2}"/><text x="{0:.1f}" y="{3:.1f}" )"
                       R"(text-anchor="middle">{4}</text>)",
                       frame.x(longitude), height, named == -180 ? "#556" : "#d3dae0", height + 14,
                       compass_degrees(named, 'E', 'W'));
  }
  for (double latitude = std::ceil(frame.south / step) * step; latitude <= frame.north; latitude += step) {
    svg += fmt::format(R"(<path d="M0 {0:.1f}H{1:.1f}" stroke="#d3dae0"/><text x="-4" y="{0:.1f}" dy="4" )"
                       R"(text-anchor="end">{2}</text>)",
                       frame.y(latitude), width, compass_degrees(latitude, 'N', 'S'));
  }
  return svg;
}

std::string map_square(const MapFrame& frame, const MapCell& cell, double degrees) {
  return fmt::format(R"(<rect x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{2:.1f}" fill="{3}" stroke="#fff" )"
                     R"(stroke-width=".5"><title>{4} {5}: score {6:.2f}</title></rect>)"
                     "\n",
                     frame.x(longitude_near(cell.longitude, frame.centre) - degrees / 2),
                     frame.y(cell.latitude + degrees / 2), degrees * frame.scale,
                     cell.central ? central_colour : other_colour, compass_degrees(cell.latitude, 'N', 'S'),
                     compass_degrees(longitude_near(cell.longitude, 0), 'E', 'W'), cell.score);
}

std::string map_panel_title(int year, int month) {
  if (month == 0) return year == 0 ? "" : std::to_string(year);
  return year == 0 ? fmt::format("Month {}", month) : fmt::format("{}-{:02}", year, month);
}

}  // namespace

std::vector<MapCell> map_cells(const GroundsTable& table, const Column& scores, double threshold) {
  const auto known = [](const Column& column, std::size_t row) {
    return column.empty() || is_blank(column[row]) ? 0 : column[row];
  };
  std::map<std::array<double, 4>, Column> places;
  for (std::size_t row = 0; row < table.latitudes.size(); ++row) {
    if (is_blank(table.latitudes[row] + table.longitudes[row])) continue;
    const double longitude = longitude_near(table.longitudes[row], 0);
    places[{known(table.years, row), known(table.months, row), table.latitudes[row], longitude}].push_back(scores[row]);
  }
  std::vector<MapCell> cells;
  for (const auto& [place, own] : places) {
    const auto [year, month, latitude, longitude] = place;
    const double score = tabular::mean(own);
    cells.push_back({latitude, longitude, static_cast<int>(year), static_cast<int>(month), score, score > threshold});
  }
  return cells;
}

double grid_degrees(const std::vector<MapCell>& cells) {
  double degrees = 5;
  for (const auto member : {&MapCell::latitude, &MapCell::longitude}) {
    Column values;
    for (const auto& cell : cells) values.push_back(cell.*member);
    values = tabular::distinct_values(values);
    for (std::size_t i = 1; i < values.size(); ++i) degrees = std::min(degrees, values[i] - values[i - 1]);
  }
  return std::max(degrees, 0.1);
}

std::string grounds_geojson(const std::vector<MapCell>& cells, double cell_degrees) {
  std::string text = R"({"type":"FeatureCollection","features":[)";
  for (const auto& cell : cells) {
    nlohmann::ordered_json properties{{"prediction", cell.central ? 1 : 0},
                                      {"score", std::round(1000 * cell.score) / 1000}};
    if (cell.year != 0) properties["year"] = cell.year;
    if (cell.month != 0) properties["month"] = cell.month;
    const nlohmann::ordered_json feature{
        {"type", "Feature"}, {"properties", properties}, {"geometry", geojson_geometry(cell, cell_degrees)}};
    text += (&cell == cells.data() ? "\n" : ",\n") + feature.dump();
  }
  return text + "\n]}\n";
}

std::string grounds_svg(const std::vector<MapCell>& cells, double cell_degrees) {
  std::map<std::pair<int, int>, std::vector<MapCell>> panels;
  for (const auto& cell : cells) panels[{cell.year, cell.month}].push_back(cell);
  while (panels.size() > map_panel_limit) panels.erase(panels.begin());

  const std::size_t across = panels.size() > 4 ? 3 : std::min<std::size_t>(panels.size(), 2);
  const MapFrame frame(cells, cell_degrees, 900 / static_cast<double>(across));
  const double panel_width = map_left_margin + frame.x(frame.east) + 16;
  const double panel_height = map_title_height + frame.y(frame.south) + map_axis_height;
  const auto graticule = map_graticule(frame);

  std::string body;
  std::size_t index = 0;
  double bottom = 0;
  for (const auto& [period, own] : panels) {
    const auto line = index / across;
    const double left = static_cast<double>(index++ % across) * panel_width + map_left_margin;
    const double top = static_cast<double>(line) * panel_height + map_title_height;
    body += fmt::format(R"svg(<g transform="translate({:.1f} {:.1f})"><text y="-7" font-weight="bold">{}</text>{})svg",
                        left, top, map_panel_title(period.first, period.second), graticule);
    for (const auto& cell : own) body += map_square(frame, cell, cell_degrees);
    body += "</g>\n";
    bottom = top - map_title_height + panel_height;
  }
  body += fmt::format(R"svg(<g transform="translate({} {:.1f})"><rect width="14" height="14" fill="{}"/>)svg"
                      R"(<text x="20" y="11">Predicted central ground</text><rect x="190" width="14" height="14" )"
                      R"(fill="{}"/><text x="210" y="11">Other cell</text></g>)",
                      map_left_margin, bottom + 4, central_colour, other_colour);
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
                     R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="sans-serif" font-size="11" fill="#223" role="img">)"
                     R"(<title>Predicted fishing grounds</title><rect width="100%" height="100%" fill="#fff"/>)"
                     "\n{2}\n</svg>\n",
                     std::max(static_cast<double>(across) * panel_width, 340.0), bottom + 28, body);
}

}  // namespace pondwatch::planning
