-- Times are Unix milliseconds. Measured values are integers in ten-thousandths.
-- Quantities added since get their columns from the table of quantities; see schema.cpp.
-- Tables that grow all day have time first in their key, so that a commit rewrites one page, not one per pond.

-- One run of one sensor. `boot` is empty for readings without a sequence number. Imports have negative ids.
CREATE TABLE streams (
  id INTEGER PRIMARY KEY,
  pond TEXT NOT NULL,
  sensor TEXT NOT NULL,
  boot TEXT NOT NULL,
  UNIQUE (pond, sensor, boot)
);

CREATE TABLE seq_ranges (
  stream INTEGER NOT NULL,
  first INTEGER NOT NULL,
  last INTEGER NOT NULL,
  heard INTEGER NOT NULL,
  PRIMARY KEY (stream, first)
) WITHOUT ROWID;

CREATE TABLE readings (
  time INTEGER NOT NULL,
  stream INTEGER NOT NULL,
  ticket INTEGER NOT NULL,  -- The message's number in the journal; 0 for imports.
  delay INTEGER NOT NULL,   -- Received, less `time`.
  seq INTEGER,
  echo INTEGER,             -- Recognises a repeat of a reading whose own time was wrong.
  flags INTEGER NOT NULL,   -- Three bits of QARTOD flag per quantity, then one each for maintenance and undated.
  temperature_c INTEGER, do_mg_l INTEGER, ph INTEGER, salinity_ppt INTEGER, tan_mg_l INTEGER,
  PRIMARY KEY (time, stream, ticket)
) WITHOUT ROWID;

-- `time` is the end of the two minutes.
CREATE TABLE samples (
  time INTEGER NOT NULL,
  pond TEXT NOT NULL,
  temperature_c_count INTEGER NOT NULL, temperature_c_sum INTEGER NOT NULL,
  temperature_c_min INTEGER, temperature_c_max INTEGER,
  do_mg_l_count INTEGER NOT NULL, do_mg_l_sum INTEGER NOT NULL, do_mg_l_min INTEGER, do_mg_l_max INTEGER,
  ph_count INTEGER NOT NULL, ph_sum INTEGER NOT NULL, ph_min INTEGER, ph_max INTEGER,
  salinity_ppt_count INTEGER NOT NULL, salinity_ppt_sum INTEGER NOT NULL,
  salinity_ppt_min INTEGER, salinity_ppt_max INTEGER,
  tan_mg_l_count INTEGER NOT NULL, tan_mg_l_sum INTEGER NOT NULL, tan_mg_l_min INTEGER, tan_mg_l_max INTEGER,
  PRIMARY KEY (time, pond)
) WITHOUT ROWID;

-- The same by the hour, for long charts.
CREATE TABLE hours (
  time INTEGER NOT NULL,
  pond TEXT NOT NULL,
  temperature_c_count INTEGER NOT NULL, temperature_c_sum INTEGER NOT NULL,
  temperature_c_min INTEGER, temperature_c_max INTEGER,
  do_mg_l_count INTEGER NOT NULL, do_mg_l_sum INTEGER NOT NULL, do_mg_l_min INTEGER, do_mg_l_max INTEGER,
  ph_count INTEGER NOT NULL, ph_sum INTEGER NOT NULL, ph_min INTEGER, ph_max INTEGER,
  salinity_ppt_count INTEGER NOT NULL, salinity_ppt_sum INTEGER NOT NULL,
  salinity_ppt_min INTEGER, salinity_ppt_max INTEGER,
  tan_mg_l_count INTEGER NOT NULL, tan_mg_l_sum INTEGER NOT NULL, tan_mg_l_min INTEGER, tan_mg_l_max INTEGER,
  PRIMARY KEY (time, pond)
) WITHOUT ROWID;

-- Every message up to `ticket` has had its whole effect. Readings after it are in `readings` alone, none earlier
-- than `tail_from`. `clock` is the latest time that the daemon has seen.
CREATE TABLE checkpoint (ticket INTEGER NOT NULL, tail_from INTEGER NOT NULL, clock INTEGER NOT NULL);
INSERT INTO checkpoint VALUES (0, 0, 0);

CREATE TABLE probes (
  pond TEXT NOT NULL,
  sensor TEXT NOT NULL,
  quantity TEXT NOT NULL,
  value INTEGER,
  time INTEGER NOT NULL,
  usual_gap INTEGER NOT NULL,
  unchanged_for INTEGER NOT NULL,
  fine INTEGER NOT NULL,
  PRIMARY KEY (pond, sensor, quantity)
) WITHOUT ROWID;

-- `json` columns hold the messages as they are published.
CREATE TABLE alert_events (id INTEGER PRIMARY KEY, pond TEXT NOT NULL, json TEXT NOT NULL);

CREATE TABLE incidents (
  id TEXT NOT NULL UNIQUE,
  pond TEXT NOT NULL,
  since INTEGER NOT NULL,
  cleared INTEGER,
  unseen INTEGER NOT NULL,  -- It reached medium or worse, and nobody has acknowledged it.
  json TEXT NOT NULL
);
CREATE INDEX incidents_by_pond ON incidents (pond, since);
CREATE INDEX incidents_by_end ON incidents (cleared);

CREATE TABLE meals (
  pond TEXT NOT NULL,
  id TEXT NOT NULL,
  time INTEGER NOT NULL,
  command_json TEXT NOT NULL,
  result_json TEXT,
  UNIQUE (pond, id)
);
CREATE INDEX meals_by_time ON meals (pond, time);

CREATE TABLE records (
  number INTEGER PRIMARY KEY,
  pond TEXT NOT NULL,
  id TEXT NOT NULL,
  received INTEGER NOT NULL,
  verdict TEXT NOT NULL,
  question TEXT NOT NULL,
  json TEXT NOT NULL,
  UNIQUE (pond, id)
);

-- Decided, and not yet confirmed by the broker.
CREATE TABLE outbox (id INTEGER PRIMARY KEY, topic TEXT NOT NULL, payload TEXT NOT NULL, expires INTEGER);

CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
