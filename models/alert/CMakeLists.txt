pondwatch_library(NUMERIC USES proto/base proto/system proto/types models/common models/nn)
target_compile_options(models_alert PRIVATE -fno-math-errno)
pondwatch_embed(models_alert alert_model_files builtin.json)
