pondwatch_test(types LIBS proto_types proto_system proto_settings)
