-- Two years of taxi trips, in time order.  :rows is their number.
SELECT setseed(0.5);

CREATE TABLE trip AS
SELECT id::bigint,
       timestamptz '2023-01-01 00:00Z' + interval '731 days' * (id::float8 / :rows) AS started,
       random() * 500 AS km,
       date '2023-01-01' + floor(random() * 731)::int AS paid,
       1 + floor(random() * 40)::int AS city,
       1 + floor(random() * 7)::int AS weekday,
       1 + floor(random() * 20000)::int AS driver,
       floor(random() * 1000)::int AS zone,
       floor(random() * 120)::int AS minutes,
       CASE WHEN random() < 0.9 THEN floor(random() * 2000)::int END AS tip_cents,
       (2.5 + random() * 900)::numeric(12,2) AS fare,
       'plan-' || floor(random() * 80) AS tariff
FROM generate_series(1, :rows) id;
CREATE INDEX ON trip (started);
CREATE INDEX ON trip (km);
