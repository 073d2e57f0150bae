# A program of its own, which service/workbench/tables builds into the executable and starts for each workbook.
# A sanitizer's reserved memory would be past the limit that it sets itself.
set(CMAKE_CXX_FLAGS_DEBUG -O0)
add_executable(xlsx_to_text archive.cpp cell_formats.cpp main.cpp sheets.cpp)
pondwatch_uses(xlsx_to_text)
target_link_libraries(xlsx_to_text PRIVATE fmt::fmt PkgConfig::orcus PkgConfig::zip)
target_link_options(xlsx_to_text PRIVATE -s -Wl,--as-needed)
