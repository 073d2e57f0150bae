# Which folder may use which. Each folder lists what it uses in its own CMakeLists.txt; these rules bound those lists.

function(pondwatch_check_layers folder)
  # The decision core gets values and the time, so nothing that reaches a disk, a network or a clock.
  set(for_the_core proto/base proto/types proto/codec proto/devices proto/settings models/common models/planning
                   models/tabular service/text)
  foreach(used IN LISTS ARGN)
    unset(rule)
    if(folder STREQUAL service/farm AND NOT used IN_LIST for_the_core)
      set(rule "the decision core does no I/O")
    elseif(used MATCHES "^service/workbench/" AND NOT folder MATCHES "^service/(workbench/|cli$)")
      set(rule "offline work stays out of the daemon")
    elseif(folder MATCHES "^proto/" AND NOT used MATCHES "^proto/")
      set(rule "proto is below everything else")
    elseif(folder MATCHES "^models/" AND NOT used MATCHES "^(models/|proto/(base|types|system)$)")
      set(rule "models know neither broker nor database")
    elseif(folder MATCHES "^drivers/" AND NOT used MATCHES "^(drivers|proto)/")
      set(rule "drivers meet the daemon only over MQTT")
    endif()
    if(DEFINED rule)
      message(FATAL_ERROR "${folder} may not use ${used}: ${rule}")
    endif()
  endforeach()
endfunction()
