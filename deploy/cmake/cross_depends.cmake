# Run by cpack in a cross build. dpkg-shlibdeps takes the sysroot for a package that is being built, and so reads the
# tables of symbols that deploy/arm64 collected in its DEBIAN folder. They give the oldest versions that will do.
cmake_path(GET CPACK_PONDWATCH_PROGRAM PARENT_PATH build)
file(WRITE "${build}/debian/control" "")  # It insists on one.
execute_process(COMMAND "${CMAKE_COMMAND}" -E env DEB_HOST_ARCH=arm64
                        dpkg-shlibdeps -O --warnings=0 "-S${CPACK_PONDWATCH_SYSROOT}" "${CPACK_PONDWATCH_PROGRAM}"
                WORKING_DIRECTORY "${build}" OUTPUT_VARIABLE depends OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "shlibs:Depends=" "" depends "${depends}")
string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "${depends}, ")
