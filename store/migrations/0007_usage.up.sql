-- With cost_usd, what an attempt had used at its last renewal. A result overrides them.
ALTER TABLE attempts ADD COLUMN seconds DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN tokens BIGINT NOT NULL DEFAULT 0;
