SET client_min_messages = error;
CREATE EXTENSION time_bucket CASCADE;
RESET client_min_messages;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
SET IntervalStyle = 'postgres';
SET enable_bitmapscan = off;

SELECT * FROM caseopt.rules WHERE kind <> 'built-in';

CREATE TABLE reading (ts timestamptz, width interval DEFAULT '1 hour');
INSERT INTO reading SELECT ts
FROM generate_series(timestamptz '1999-12-20', '2000-01-10', '1 minute') ts;
INSERT INTO reading VALUES ('infinity'), ('-infinity'), (NULL);
CREATE INDEX ON reading (ts);
ANALYZE reading;

-- The range replaces the filter
EXPLAIN (COSTS OFF) SELECT * FROM reading WHERE time_bucket('15 minutes', ts) = '2000-01-02 08:15';

-- The rule composes with built-in ones, on either side
EXPLAIN (COSTS OFF) SELECT * FROM reading WHERE time_bucket('7 hours', ts)::date = '2000-01-02';
EXPLAIN (COSTS OFF) SELECT * FROM reading WHERE time_bucket('1 hour', ts + interval '10 minutes') = '2000-01-02';
RESET enable_bitmapscan;

-- Each filter gives the rows that it gives without caseopt
CREATE FUNCTION compare(query text, OUT indexed bool, OUT as_stock bool, OUT count bigint)
LANGUAGE plpgsql AS $$
DECLARE
    summary text := format('SELECT count(*), array_agg(q ORDER BY q)::text FROM (%s) q', query);
    plan text;
    ours text;
    stock text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    indexed := plan LIKE '%Index Cond%';
    SET LOCAL caseopt.enabled = off;
    EXECUTE summary INTO count, stock;
    SET LOCAL caseopt.enabled = on;
    EXECUTE summary INTO count, ours;
    as_stock := ours IS NOT DISTINCT FROM stock;
END $$;
SELECT test, c.* FROM (VALUES
    ($$= '1999-12-31 23:45'$$),
    ($$= '1999-12-31 23:46'$$),
    ($$< '1999-12-20 00:16'$$),
    ($$>= '2000-01-09 23:31'$$),
    ($$IN ('1999-12-25', '2000-01-05', 'infinity')$$),
    ($$IS DISTINCT FROM '2000-01-01'$$)
) v(test), compare($$SELECT ts FROM reading WHERE time_bucket('15 minutes', ts) $$ || test) c;

-- Its claim of order lets the index sort by buckets, and jump from one to the next
EXPLAIN (COSTS OFF) SELECT time_bucket('1 hour', ts) FROM reading ORDER BY 1 DESC LIMIT 3;
SELECT time_bucket('1 hour', ts) FROM reading ORDER BY 1 DESC LIMIT 3;
EXPLAIN (COSTS OFF) SELECT DISTINCT time_bucket('7 days', ts) FROM reading ORDER BY 1;
SELECT * FROM compare($$SELECT DISTINCT time_bucket('7 days', ts) FROM reading$$);

-- Joins and parameters need nothing more from the rule
CREATE TABLE outage AS SELECT timestamptz '1999-12-30' + i * interval '1 day' AS began FROM generate_series(1, 3) i;
ANALYZE outage;
SELECT * FROM compare($$SELECT ts FROM outage JOIN reading ON time_bucket('15 minutes', ts) = began$$);

SET plan_cache_mode = force_generic_plan;
PREPARE bucket(interval, timestamptz) AS SELECT count(*) FROM reading WHERE time_bucket($1, ts) = $2;
CREATE FUNCTION indexed(statement text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
    RETURN plan LIKE '%Index Cond%';
END $$;
SELECT indexed($$EXECUTE bucket('1 hour', '2000-01-02')$$);
EXECUTE bucket('1 hour', '2000-01-02');
EXECUTE bucket('5 minutes', '1999-12-22 10:05');

-- Where the rule declines, the query runs as it is
EXECUTE bucket('1 month', '2000-01-01');
SELECT count(*) FROM reading WHERE time_bucket('0 s', ts) = '2000-01-01';
CREATE INDEX ON reading (width);
SELECT * FROM compare($$SELECT ts FROM reading WHERE time_bucket(width, '2000-01-01 00:30') = '2000-01-01'$$);

-- The same rule serves a SQL function, although the planner inlines that
BEGIN;
CREATE FUNCTION sql_bucket(width interval, ts timestamptz) RETURNS timestamptz IMMUTABLE
    RETURN CASE WHEN isfinite(ts) THEN date_bin(width, ts, '2000-01-01 00:00Z') ELSE ts END;
SELECT caseopt.register_preimage('sql_bucket(interval, timestamptz)', 'time_bucket_preimage(internal)');
SELECT * FROM compare($$SELECT ts FROM reading WHERE sql_bucket('15 minutes', ts) = '2000-01-02 08:15'$$);
ROLLBACK;

-- Only a superuser can take the rule away, not even the function's owner
BEGIN;
CREATE ROLE regress_bucket_owner;
ALTER FUNCTION time_bucket OWNER TO regress_bucket_owner;
GRANT EXECUTE ON FUNCTION caseopt.unregister TO regress_bucket_owner;
SET LOCAL ROLE regress_bucket_owner;
SELECT caseopt.unregister('time_bucket(interval, timestamptz)');
ROLLBACK;

-- The rule lapses with its support function, in a cached plan too
SELECT indexed($$EXECUTE bucket('1 hour', '2000-01-02')$$);
ALTER EXTENSION time_bucket DROP FUNCTION time_bucket_preimage;
DROP FUNCTION time_bucket_preimage;
SELECT indexed($$EXECUTE bucket('1 hour', '2000-01-02')$$);
EXECUTE bucket('1 hour', '2000-01-02');
SELECT count(*) FROM caseopt.rules WHERE kind <> 'built-in';
