# shellcheck shell=bash
# What tests/run and tests/deep share. They work from the root of the repository, and set $logs first.

rm -rf "${logs:?}"
mkdir -p "$logs"
declare -A running
passed=()
failed=()
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
TIMEFORMAT='%0R s, with %0U + %0S s of CPU'
export GTEST_BRIEF=1 GTEST_OUTPUT=xml:$PWD/$logs/results/

# start NAME COMMAND...
# Runs a step in the background. Most tests only wait, so they share the cores with the compilers.
start() {
  local name=$1
  shift
  echo "== $name starts, at $SECONDS s"
  { time "$@"; } >"$logs/$name.log" 2>&1 &
  running[$name]=$!
}

# finish NAME...
# Waits for each step and prints its output.
finish() {
  local name
  for name in "$@"; do
    if wait "${running[$name]}"; then passed+=("$name"); else failed+=("$name"); fi
    echo "== $name is over, by $SECONDS s"
    cat "$logs/$name.log"
  done
}

# run_tests BUILD_DIR CTEST_OPTION...
run_tests() { ctest --test-dir "$@" --no-tests=error --output-on-failure; }

# A skipped test counts as passed, so this names them. Only a lack of the outside data can cause one.
list_skips() {
  local skipped
  skipped=$(sed -n 's/.*<testcase name="\([^"]*\)".* result="skipped".* classname="\([^"]*\)".*/\2.\1/p' \
    "$logs"/results/*.xml) || return
  [[ -n $skipped ]] || return 0
  echo "Skipped, for lack of the data in \$PONDWATCH_DATA:"
  echo "$skipped"
  [[ -z ${PONDWATCH_FORBID_SKIPS:-} ]]
}

# Prints the totals, and fails if any step has.
conclude() {
  start skips list_skips
  finish skips
  ((${#failed[@]} == 0)) || echo "Failed: ${failed[*]}. The output is in $logs."
  echo "checks: ${#passed[@]} passed, ${#failed[@]} failed"
  ((${#failed[@]} == 0))
}
