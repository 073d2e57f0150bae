#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/system/child_process.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

// $PONDWATCH_EXE, else the executable built beside this test.
Path pondwatch_path();
// The command line that runs it with these arguments.
Arguments pondwatch_command(Arguments arguments);

// A running program whose output is captured. If the test has failed, its errors are printed at the end.
class Process {
 public:
  explicit Process(const Arguments& command, const Environment& environment = {});
  ~Process();

  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;
  // Whether the text appears in time, on either stream.
  [[nodiscard]] bool wait_for_output(std::string_view text, Millis timeout = patience) const;

  [[nodiscard]] int pid() const { return child_.pid(); }
  [[nodiscard]] bool running() const { return child_.running(); }
  void signal(int number) const { child_.signal(number); }
  // These return the exit code, or 128 plus the signal.
  std::optional<int> wait(Millis timeout = patience) const { return child_.wait(timeout); }
  int stop() const { return child_.stop(patience); }
  int kill() const { return child_.kill(); }

 private:
  TempFolder folder_;
  ChildProcess child_;
};

struct Finished {
  int code = -1;
  std::string out;
  std::string err;
};

// Runs to the end; throws if that takes too long.
Finished run(const Arguments& command, const Environment& environment = {}, Millis timeout = 5min);
Finished run_pondwatch(const Arguments& arguments, const Environment& environment = {}, Millis timeout = 5min);

}  // namespace pondwatch::test
