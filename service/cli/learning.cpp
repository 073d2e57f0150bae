// `train`, `predict` and `evaluate` for the alert and feed models.
#include <iostream>

#include "service/cli/options.hpp"
#include "service/workbench/learning/alert_commands.hpp"
#include "service/workbench/learning/feed_commands.hpp"

namespace pondwatch {

void add_learning_commands(Commands& commands) {
  static TrainAlertOptions train_alert;
  commands.push_back(
      {"train alert", "Train the water forecaster on logs of oxygen, temperature and pH",
       "pondwatch train alert pond1.csv pond2.csv --species nile_tilapia --timezone Asia/Kolkata --out alert.json\n"
       "pondwatch train alert pond1.csv --form published --horizon 2 --out published.json",
       with_reader_options(
           {{"FILE", &train_alert.files, "Water logs, one per pond", true},
            {"--rows-of", &train_alert.read.pond, "The pond to take from a log of several"},
            {"--out", &train_alert.out, "The model file to write", true},
            {"--species", &train_alert.species, "Whose bands get the most practice; the model follows any"},
            {"--form",
             &train_alert.form,
             "What the network reads",
             false,
             {alert::form_names.begin(), alert::form_names.end()}},
            {"--horizon", &train_alert.horizon_min, "Minutes ahead that the level is forecast"},
            {"--gamma", &train_alert.gamma, "The weight of the transition penalty"},
            {"--seed", &train_alert.seed, "The same seed and data give the same model"},
            {"--examples", &train_alert.examples, "How long to train; by default as suits the data"},
            {"--name", &train_alert.name, "What forecasts call the model"},
            {"--credit", &train_alert.credit, "A note on the data, kept in the file"}},
           train_alert.read),
       [] { return train_alert_command(train_alert, std::cout); }});

  static EvaluateAlertOptions evaluate_alert;
  commands.push_back(
      {"evaluate alert", "Score the water forecasts on logs, beside the simple rules",
       "pondwatch evaluate alert pond1.csv pond2.csv --species nile_tilapia --timezone Asia/Kolkata\n"
       "pondwatch evaluate alert pond1.csv --model alert.json --report alert.html",
       with_reader_options(
           {{"FILE", &evaluate_alert.files, "Water logs, one per pond", true},
            {"--rows-of", &evaluate_alert.read.pond, "The pond to take from a log of several"},
            {"--model", &evaluate_alert.model, "A file from `train alert`; by default the built-in model"},
            {"--species", &evaluate_alert.species, "Whose bands to score with"},
            {"--json", &evaluate_alert.report.json, "Print JSON"},
            {"--report", &evaluate_alert.report.html_file,
             "Also train rival networks, and write an HTML page with plots"},
            {"--seed", &evaluate_alert.seed, "For the report's networks"},
            {"--examples", &evaluate_alert.examples, "How long to train each of the report's networks"}},
           evaluate_alert.read),
       [] { return evaluate_alert_command(evaluate_alert, std::cout); }});

  static TrainFeedOptions train_feed;
  commands.push_back(
      {"train feed", "Train a feed model on feed logs",
       "pondwatch train feed feed-log.csv --out feed.json\n"
       "pondwatch train feed feed-log.csv --form published --out published.json",
       with_reader_options(
           {{"FILE", &train_feed.files, "Logs with time, pond, count, mean_weight_g and feed_g", true},
            {"--out", &train_feed.out, "The model file to write", true},
            {"--form",
             &train_feed.form,
             "Predict a ratio to recent intake, or grams as published",
             false,
             {"ratio", "published"}},
            {"--network", &train_feed.network, "The network", false, {"cnn-lstm-attn", "cnn-lstm", "lstm", "plain"}},
            {"--from-scratch", &train_feed.from_scratch, "Start from random weights instead of the built-in ones"},
            {"--epochs", &train_feed.epochs, "Per network; 40 unless given, or 80 as published"},
            {"--seed", &train_feed.seed, "The same seed and logs give the same model"},
            {"--name", &train_feed.name, "What to call the model"},
            {"--note", &train_feed.note, "Text to keep in the model file, such as credits"}},
           train_feed.read),
       [] { return train_feed_command(train_feed, std::cout); }});

  static PredictFeedOptions predict_feed;
  commands.push_back(
      {"predict feed", "Add to each row of a feed log the grams predicted from the rows before it",
       "pondwatch predict feed feed-log.csv\n"
       "pondwatch predict feed feed-log.csv --days 7 --range\n"
       "pondwatch predict feed feed-log.csv --model feed.json > predicted.csv",
       with_reader_options(
           {{"FILE", &predict_feed.file, "A feed log; leave feed_g blank for a meal to come", true},
            {"--model", &predict_feed.model, "A model from `train feed`; else the built-in one"},
            {"--days", &predict_feed.days, "Predict the total of so many days, 1 to 28, that begin with each row"},
            {"--range", &predict_feed.range, "With --days, add the 80% range as prediction_low and prediction_high"}},
           predict_feed.read),
       [] { return predict_feed_command(predict_feed, std::cout); }});

  static EvaluateFeedOptions evaluate_feed;
  commands.push_back(
      {"evaluate feed", "Score a feed model on feed logs, beside the last feeding and the feed table",
       "pondwatch evaluate feed feed-log.csv\n"
       "pondwatch evaluate feed feed-log.csv --model feed.json --from 2026-03-01 --json\n"
       "pondwatch evaluate feed feed-log.csv --pond 7 --pond 8 --report feed.html",
       with_reader_options(
           {{"FILE", &evaluate_feed.files, "Logs with time, pond, count, mean_weight_g and feed_g", true},
            {"--model", &evaluate_feed.model, "A model from `train feed`; else the built-in one"},
            {"--pond", &evaluate_feed.ponds, "Score only this pond; may be repeated"},
            {"--from", &evaluate_feed.from, "Score only from this date on; earlier rows are history"},
            {"--species", &evaluate_feed.species, "The preset whose feed table is a baseline"},
            {"--days", &evaluate_feed.days, "How many days' total is scored as well, 1 to 28"},
            {"--json", &evaluate_feed.report.json, "Print JSON"},
            {"--compare", &evaluate_feed.compare,
             "Also train and score a plain network, LSTM, CNN-LSTM and CNN-LSTM-ATTN"},
            {"--report", &evaluate_feed.report.html_file, "Write an HTML page with plots; implies --compare"},
            {"--epochs", &evaluate_feed.epochs, "For the compared networks"},
            {"--seed", &evaluate_feed.seed, "For the compared networks"}},
           evaluate_feed.read),
       [] { return evaluate_feed_command(evaluate_feed, std::cout); }});
}

}  // namespace pondwatch
