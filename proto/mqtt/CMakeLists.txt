pondwatch_library(USES proto/base proto/codec proto/settings proto/system proto/types
                  PRIVATE ${PAHO_CPP_LIBRARY} ${PAHO_C_LIBRARY} OpenSSL::SSL)
