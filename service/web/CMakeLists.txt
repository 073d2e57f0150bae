pondwatch_library(USES proto/base proto/codec proto/settings proto/system proto/types service/farm service/reports
                       service/store service/text
                  PRIVATE nlohmann_json::nlohmann_json PkgConfig::httplib PkgConfig::sodium OpenSSL::SSL
                          Threads::Threads)

# From Debian's libjs-dygraphs. It is the same on every architecture, so a cross build takes the host's.
find_file(DYGRAPHS_SCRIPT dygraph.min.js PATHS /usr/share/javascript/dygraphs NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(GLOB dashboard CONFIGURE_DEPENDS static/*.html static/*.css static/*.js static/*.svg)
pondwatch_embed(service_web dashboard_files ${dashboard} "${DYGRAPHS_SCRIPT}")
