pondwatch_library(USES proto/base proto/codec proto/mqtt proto/settings proto/system proto/types drivers/feeder
                       drivers/simulator service/daemon service/farm service/reports service/store
                       service/workbench/tables)
