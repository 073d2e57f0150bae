pondwatch_library(USES proto/base proto/devices proto/settings proto/system proto/types service/reports service/text
                  PRIVATE ${CSV_LIBRARY})
pondwatch_embed(service_workbench_tables workbook_reader_files "${PROJECT_BINARY_DIR}/service/workbench/xlsx/xlsx_to_text")
add_dependencies(service_workbench_tables xlsx_to_text)
