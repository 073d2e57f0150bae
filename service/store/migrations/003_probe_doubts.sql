-- What makes a probe doubtful has to outlast a restart.
ALTER TABLE probes ADD COLUMN nearly_unchanged_for INTEGER NOT NULL DEFAULT 0;
ALTER TABLE probes ADD COLUMN flat_for INTEGER NOT NULL DEFAULT 0;
ALTER TABLE probes ADD COLUMN percentage INTEGER;
ALTER TABLE probes ADD COLUMN raw INTEGER;

-- Finds a numbered reading that is not stored under its own time.
CREATE INDEX readings_by_seq ON readings (stream, seq) WHERE echo IS NOT NULL AND seq IS NOT NULL;
