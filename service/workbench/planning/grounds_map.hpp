#pragma once

#include <string>
#include <vector>

#include "models/planning/grounds_table.hpp"

namespace pondwatch::planning {

struct MapCell {
  double latitude = 0;  // Of its centre.
  double longitude = 0;
  int year = 0;  // 0 if unknown, as is the month.
  int month = 0;
  double score = 0;
  bool central = false;
};

// One for each cell and month of the table that has a position. Rows that share one give their mean score.
std::vector<MapCell> map_cells(const GroundsTable& table, const Column& scores, double threshold);

// The spacing of the cells' grid where it is a finer one than the usual 5 degrees.
double grid_degrees(const std::vector<MapCell>& cells);

// RFC 7946: longitudes run from -180 to 180, and a cell that straddles that meridian is cut in two along it.
std::string grounds_geojson(const std::vector<MapCell>& cells, double cell_degrees);

inline constexpr std::size_t map_panel_limit = 12;
// A panel for each of the last months, centred on the cells so that a fishery astride 180 degrees stays whole.
// `cells` is not empty.
std::string grounds_svg(const std::vector<MapCell>& cells, double cell_degrees);

}  // namespace pondwatch::planning
