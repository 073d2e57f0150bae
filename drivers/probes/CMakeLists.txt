pondwatch_library(UNHURRIED USES proto/base proto/devices proto/system proto/types drivers/transport)
file(GLOB profiles CONFIGURE_DEPENDS profiles/*.toml)
pondwatch_embed(drivers_probes probe_profile_files ${profiles})
