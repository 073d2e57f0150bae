pondwatch_test(e2e_demo LABELS e2e LIBS pondwatch proto_codec pondwatch_test_support)
