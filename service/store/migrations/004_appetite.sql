-- From this format on, `records` may hold types and keys that earlier releases cannot read.

-- The value had no time of its own and waited in the broker, so it permits no meal.
ALTER TABLE probes ADD COLUMN waited INTEGER NOT NULL DEFAULT 0;
