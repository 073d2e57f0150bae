-- SQLite does not notice a changed digit. See checksums.hpp for what each of these covers.
ALTER TABLE records ADD COLUMN checksum INTEGER;
ALTER TABLE meals ADD COLUMN checksum INTEGER;
ALTER TABLE outbox ADD COLUMN checksum INTEGER;
UPDATE records SET checksum = row_checksum(number, pond, id, received, verdict, question, json);
UPDATE meals SET checksum = row_checksum(pond, id, time, command_json, result_json);
UPDATE outbox SET checksum = row_checksum(id, topic, payload, expires);

-- The time of a record that bears on its own crop alone, so that the daemon can leave earlier crops' on disk.
ALTER TABLE records ADD COLUMN dated INTEGER AS (
  CASE WHEN NOT json_valid(json) OR verdict != 'accepted' THEN NULL
       WHEN json ->> 'corrects' IS NULL
        AND json ->> 'type' IN ('weighing', 'mortality', 'population', 'meal', 'tray', 'lab', 'reading', 'override',
                                'hold', 'cut', 'maintenance')
       THEN 1000 * unixepoch(json ->> 'time') END);
CREATE INDEX records_by_date ON records (pond, dated);
CREATE INDEX records_by_pond ON records (pond);  -- For those from some number on.

-- An import's readings have the ticket `-id`. `first` and `last` are their times, or else its records' numbers.
CREATE TABLE imports (
  id INTEGER PRIMARY KEY,
  pond TEXT NOT NULL,
  file TEXT NOT NULL,
  time INTEGER NOT NULL,
  readings INTEGER NOT NULL,
  records INTEGER NOT NULL,
  first INTEGER NOT NULL,
  last INTEGER NOT NULL,
  undone INTEGER,
  revision INTEGER NOT NULL  -- Rises with each import and each undoing, for a running daemon to follow.
);

-- What an import added to an hour. Bit 0 of `samples` is the hour's last sample, bit 1 the one before.
CREATE TABLE imported_hours (
  import INTEGER NOT NULL,
  time INTEGER NOT NULL,
  quantity TEXT NOT NULL,
  samples INTEGER NOT NULL,
  count INTEGER NOT NULL,
  sum INTEGER NOT NULL,
  PRIMARY KEY (import, time, quantity)
) WITHOUT ROWID;
