pondwatch_test(files LIBS service_config service_reports service_workbench_feed_import service_workbench_tables
                          pondwatch_test_support PkgConfig::zip)
