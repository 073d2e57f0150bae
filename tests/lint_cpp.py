"""The two checks of tests/lint that parse C++. Usage: lint_cpp.py BUILD_DIR alone|tidy [FOLDER...]"""

import functools
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE_FOLDERS = ["proto", "models", "drivers", "service", "tests"]
# Files that include the same ones of these can share a precompiled header.
SLOW_HEADERS = {"chrono", "filesystem", "vector", "tl/expected.hpp", "nlohmann/json.hpp", "gtest/gtest.h",
                "gmock/gmock.h", "variant", "proto/types/alert.hpp", "service/farm/context.hpp"}
FEWEST_FILES_TO_PRECOMPILE_FOR = 3


def compiler_flags(build):
    """The include paths and definitions of all targets together."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for word in shlex.split(entry["command"].replace("-isystem ", "-isystem")):
            if word.startswith(("-I", "-isystem", "-D")):
                flags.setdefault(word.split("=")[0], word)
    return ["-std=c++20", *flags.values()]


def succeeds(command):
    finished = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if finished.returncode != 0:
        print(finished.stdout or f"{command} failed", flush=True)
    return finished.returncode == 0


def grouped(files, key):
    groups = defaultdict(list)
    for file in files:
        groups[key(file)].append(file)
    return list(groups.values())


@functools.cache
def included_headers(file):
    """The headers that a file includes, itself or through the project's headers."""
    headers = set()
    for bracket, name in re.findall(r'^#include ([<"])(.+?)[>"]', file.read_text(), re.MULTILINE):
        if bracket == "<":
            headers.add(name)
        elif name.endswith(".hpp") and Path(name).exists():
            headers |= {name} | included_headers(Path(name))
    return frozenset(headers)


def compile_each_alone(files, flags, scratch):
    """Most of a file's time goes on headers, so those that every file of the group includes are parsed once.
    No file thereby sees a header that it would not have seen anyway."""
    compiler = ["clang++-14", *flags]
    precompiled = scratch.with_suffix(".pch")
    if len(files) >= FEWEST_FILES_TO_PRECOMPILE_FOR:
        shared = frozenset.intersection(*map(included_headers, files))
        header = scratch.with_suffix(".hpp")
        header.write_text("".join(f"#include <{name}>\n" for name in sorted(shared)))
        if not succeeds([*compiler, "-fpch-instantiate-templates", "-o", precompiled, header]):
            return False
        compiler += ["-include-pch", precompiled]
    results = [succeeds([*compiler, "-fsyntax-only", file]) for file in files]
    precompiled.unlink(missing_ok=True)
    return all(results)


def area(file):
    """Library headers are half of a small folder's time, so there are few areas. Benchmarks are programs apart."""
    if file.parts[:2] == ("tests", "bench"):
        return file.parts[:3]
    return file.parts[:2] if file.parts[0] == "tests" or file.parts[1] == "workbench" else file.parts[:1]


def tidy_together(files, flags, scratch):
    """As one translation unit, since clang-tidy walks all library headers for each."""
    lines = []
    for number, file in enumerate(files):
        for entry in ["main", "LLVMFuzzerTestOneInput"]:  # A folder may hold several programs.
            lines += [f"#undef {entry}", f"#define {entry} {entry}{number}"]
        lines.append(f'#include "{file}"')
    unit = scratch.with_suffix(".cpp")
    unit.write_text("\n".join(lines) + "\n")
    return succeeds(["clang-tidy-14", "--quiet", "--config-file=.clang-tidy", f"--header-filter=^{Path.cwd()}/", unit,
                     "--", *flags])


def main():
    build, check, *folders = sys.argv[1:]
    files = sorted(file for folder in folders or SOURCE_FOLDERS for file in Path(folder).rglob("*.cpp")
                   if "node_modules" not in file.parts)
    if not files:
        sys.exit(f"There are no C++ files in {folders}")
    if check == "alone":
        check_group, groups = compile_each_alone, grouped(files, lambda file: included_headers(file) & SLOW_HEADERS)
    else:
        check_group, groups = tidy_together, grouped(files, area)
    groups.sort(key=len, reverse=True)  # So that the cores finish together.
    flags = compiler_flags(Path(build))
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count()))) as pool:
        jobs = [pool.submit(check_group, group, flags, Path(build) / f"{check}{number}")
                for number, group in enumerate(groups)]
    failures = sum(not job.result() for job in jobs)
    print(f"{check}: {len(files)} files in {len(groups)} groups, of which {failures} failed")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
