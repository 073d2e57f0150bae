pondwatch_library(UNHURRIED
                  USES proto/base proto/codec proto/devices proto/mqtt proto/settings proto/system proto/types
                       drivers/probes drivers/transport)
