pondwatch_test(storage LIBS service_daemon pondwatch_test_support)
# In memory, as its thousand repairs would spend minutes on syncs.
set_tests_properties(storage PROPERTIES ENVIRONMENT TMPDIR=/dev/shm)
