-- The tables around trip.

CREATE TABLE driver AS
SELECT id,
       (ARRAY['electric van', 'electric car', 'hybrid car', 'diesel van'])[1 + id % 4] AS vehicle,
       (id % 25 / 100.0)::numeric(3,2) AS commission,
       id % 100 AS rating
FROM generate_series(1, 20000) id;
ALTER TABLE driver ADD PRIMARY KEY (id);

CREATE TABLE zone AS SELECT id, 'district ' || id % 8 AS district FROM generate_series(0, 999) id;
ALTER TABLE zone ADD PRIMARY KEY (id);

CREATE TABLE calendar AS
SELECT day::date, extract(year FROM day)::int AS year, extract(quarter FROM day)::int AS quarter
FROM generate_series(timestamp '2023-01-01', '2024-12-31', '1 day') day;
ALTER TABLE calendar ADD PRIMARY KEY (day);

CREATE TABLE strike AS SELECT date '2023-03-07' + 150 * n AS day FROM generate_series(0, 3) n;

-- A fifth of the trips in 25 monthly partitions, and 1,000 partitions of ten rows each.
CREATE TABLE receipt (started timestamptz, tip_cents int) PARTITION BY RANGE (started);
CREATE TABLE reading (day date, level int) PARTITION BY RANGE (day);
DO $$
DECLARE
    first timestamptz;
BEGIN
    FOR n IN 0..24 LOOP
        first := timestamptz '2023-01-01' + n * interval '1 month';
        EXECUTE format('CREATE TABLE receipt_%s PARTITION OF receipt FOR VALUES FROM (%L) TO (%L)',
                       n, first, first + interval '1 month');
    END LOOP;
    FOR n IN 0..999 LOOP
        EXECUTE format('CREATE TABLE reading_%s PARTITION OF reading FOR VALUES FROM (%L) TO (%L)',
                       n, date '2000-01-01' + 10 * n, date '2000-01-11' + 10 * n);
    END LOOP;
END
$$;
INSERT INTO receipt SELECT started, tip_cents FROM trip WHERE id % 5 = 0;
INSERT INTO reading SELECT date '2000-01-01' + n, n % 100 FROM generate_series(0, 9999) n;
