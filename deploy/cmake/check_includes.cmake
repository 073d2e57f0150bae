# cmake -DROOT=repository -DFOLDER=service/store "-DUSES=proto/base;proto/types" -P check_includes.cmake
# Fails if a file of FOLDER includes from a folder that is not in USES.
list(APPEND USES ${FOLDER})
list(JOIN USES "|" allowed)
set(io_headers "fstream|iostream|cstdio|thread|future|mutex|random|unistd.h|fcntl.h|sqlite3.h|sys/.*")

file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/${FOLDER}/*.[ch]pp" "${ROOT}/${FOLDER}/*.inc")
foreach(file IN LISTS files)
  file(STRINGS "${ROOT}/${file}" includes REGEX "^#include ")
  foreach(line IN LISTS includes)
    if(line MATCHES "^#include (\"|<(proto|models|drivers|service)/)" AND NOT line MATCHES "^#include \"(${allowed})/")
      message(SEND_ERROR "${file}: ${line}: that folder is not among the USES of ${FOLDER}/CMakeLists.txt")
    elseif(FOLDER STREQUAL service/farm AND line MATCHES "<(${io_headers})>")
      message(SEND_ERROR "${file}: ${line}: the decision core does no I/O, and has no threads or chance")
    endif()
  endforeach()
endforeach()
