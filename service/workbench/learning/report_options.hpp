#pragma once

#include <string>

namespace pondwatch {

// Which forms of an evaluation are wanted: --json and --report.
struct ReportOptions {
  bool json = false;
  std::string html_file;  // Empty: no page.
};

}  // namespace pondwatch
