pondwatch_library(NUMERIC USES proto/base proto/system proto/types models/common models/nn)
pondwatch_embed(models_feed feed_model_files builtin.json)
