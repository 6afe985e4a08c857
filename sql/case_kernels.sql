-- The kernels for times, numbers and strings: each gives stock's bytes, and leaves only the odd rows to the interpreter.
CREATE SCHEMA case_kernels;
SET search_path = case_kernels, shared;
SET caseopt.case_min_rows = 0;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

CREATE FUNCTION outcome(query text, enabled bool) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN value_with('caseopt.enable_case_node', enabled, format('SELECT md5(string_agg(q::text, '' '')) FROM (%s OFFSET 0) q', query));
EXCEPTION WHEN OTHERS THEN
    RETURN 'error ' || SQLSTATE;
END $$;
-- How many rows were interpreted, or the error that both raise.
CREATE FUNCTION kernel(expression text, source text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    query text := format('SELECT CASE WHEN id > 0 THEN %s END FROM %s', expression, source);
    ours text := outcome(query, true);
BEGIN
    IF ours <> outcome(query, false) THEN
        RETURN 'DIFFERENT';
    ELSIF ours LIKE 'error%' THEN
        RETURN ours;
    END IF;
    RETURN (SELECT jsonb_path_query_first(line::jsonb, '$.**."Interpreted Rows"')
            FROM plan_lines(query, 'ANALYZE, FORMAT JSON') line);
END $$;
CREATE FUNCTION kernels(source text, VARIADIC expressions text[]) RETURNS TABLE (expression text, interpreted text)
LANGUAGE sql AS $$ SELECT e, kernel(e, source) FROM unnest(expressions) e $$;

-- Days around changes of the clocks, among them a skipped day and a skipped midnight, and scattered ones.  Five rows are odd.
SET TimeZone = 'UTC';
CREATE TABLE moment AS SELECT row_number() OVER () AS id, ts, ts::timestamptz AS tz, ts::date AS d FROM (
  SELECT day + step * interval '47 minutes 13.25 seconds'
  FROM unnest('{2024-03-10,2023-11-05,2011-12-30,2018-11-04,2018-02-18,2024-04-07,2024-10-06,1883-11-18,2037-11-01,2437-11-01,2000-01-01,1970-01-01}'::timestamp[]) day,
       generate_series(-100, 100) step
  UNION ALL SELECT timestamp '0002-01-01' + n * 7919 % 600 * interval '2900 days 05:06:07.000008' FROM generate_series(0, 599) n
  UNION ALL SELECT unnest('{NULL,infinity,-infinity,0044-03-15 BC,0001-06-01,9000-01-01,20000-01-01}'::timestamp[])) t (ts);

CREATE FUNCTION in_zones(VARIADIC expressions text[]) RETURNS TABLE (expression text, interpreted text) LANGUAGE plpgsql AS $$
DECLARE
    zone text;
    results text[];
BEGIN
    FOREACH expression IN ARRAY expressions LOOP
        results := '{}';
        FOREACH zone IN ARRAY '{America/New_York,Pacific/Apia,America/Sao_Paulo,Australia/Lord_Howe,"AAA3BBB,J70/1,J70/9"}'::text[] LOOP
            PERFORM set_config('TimeZone', zone, true);
            results := results || kernel(replace(expression, '$1', quote_literal(zone)), 'moment');
        END LOOP;
        interpreted := (SELECT string_agg(DISTINCT r, ', ') FROM unnest(results) r);
        RETURN NEXT;
    END LOOP;
END $$;
SELECT * FROM in_zones('tz::date', 'tz::timestamp', 'tz::time', 'ts::timestamptz', 'd::timestamptz',
  'tz AT TIME ZONE $1', 'ts AT TIME ZONE $1', $$date_trunc('day', tz, $1)$$,
  $$date_trunc('hour', tz)$$, $$date_trunc('week', tz)$$, $$date_trunc('month', tz)$$,
  'extract(day FROM tz)', 'extract(hour FROM tz)', $$date_part('minute', tz)$$,
  $$tz + interval '1 day 2 hours'$$, $$tz - interval '3 days'$$, $$tz - interval '90 minutes'$$,
  $$to_char(tz, 'YYYY-MM-DD HH24')$$, $$to_char(tz, 'HH24 TZ OF')$$);
SELECT * FROM kernels('moment', 'ts::date', 'ts::time', 'd::timestamp',
  $$tz AT TIME ZONE 'PST'$$, $$ts AT TIME ZONE 'CEST'$$, $$date_trunc('day', tz, 'JST')$$, $$tz AT TIME ZONE 'XYZ-30'$$,
  $$date_trunc('second', ts)$$, $$date_trunc('minute', ts)$$, $$date_trunc('quarter', ts)$$, $$date_trunc('year', ts)$$,
  'extract(year FROM d)', 'extract(week FROM ts)', 'extract(isodow FROM ts)', 'extract(epoch FROM d)',
  $$d + interval '3 months'$$, $$d - interval '1 hour'$$, $$ts + interval '1 year -1 day'$$,
  $$date_bin('15 minutes', ts, '2001-02-03 04:05')$$, $$date_bin('7 days', tz, '1970-01-01')$$,
  $$to_char(ts, 'FMDay, DDth Mon IYYY BC J')$$, $$to_char(ts, 'a.m.')$$, $$to_char(ts, 'mi')$$, $$to_char(ts, 'SSSS')$$,
  $$to_char(ts, 'US')$$, $$to_char(ts, 'FF2')$$, $$to_char(ts, 'MS')$$, $$to_char(ts, '')$$, $$to_char(d, 'YYYY-"Q"Q')$$);
SELECT * FROM kernels($$moment WHERE ts < '2200-01-01' AND ts > '1800-01-01'$$, 'extract(epoch FROM tz)', $$date_part('epoch', ts)$$,
  'floor(extract(epoch FROM tz) / 300) * 300', $$to_timestamp(date_part('epoch', ts))$$);
-- These are the interpreter's, wholly or far from 1970.
SELECT * FROM kernels('moment', 'extract(epoch FROM ts)', $$tz AT TIME ZONE 'MSK'$$, $$to_char(ts, 'TMMonth')$$);
-- An error waits until its row is fetched.
SELECT e, kernel(e, 'moment'), kernel(format('CASE WHEN id > 1 THEN %s END', e), 'moment LIMIT 1') AS unfetched
FROM unnest(ARRAY[$$tz AT TIME ZONE 'Nowhere'$$, $$date_bin('1 month', ts, '2000-01-01')$$,
                  $$date_bin('1 day', ts, 'infinity')$$, $$to_timestamp(id * 1e13::float8)$$]) e;
-- Each scan has its own zone, and remembers nothing of the last one's.
SELECT outcome(q, true) = outcome(q, false) AS same, plan_has(q, 'CaseScan') FROM (VALUES ($$
  SELECT * FROM unnest('{Asia/Tokyo,MSK,NULL,Europe/Oslo}'::text[]) z,
  LATERAL (SELECT CASE WHEN id > 0 THEN to_char(tz AT TIME ZONE z, 'DD') || z END FROM moment OFFSET 0) s $$)) v (q);
-- An abbreviation can change between two fetches.
BEGIN;
DECLARE c NO SCROLL CURSOR FOR SELECT CASE WHEN id > 0 THEN to_char(ts AT TIME ZONE 'EST', 'HH24') END FROM moment;
FETCH c;
SET LOCAL timezone_abbreviations = 'Australia';
FETCH c;
ROLLBACK;

-- Four rows are odd.
CREATE TABLE number AS SELECT row_number() OVER () AS id, n, CASE WHEN abs(n) <> 1e300 THEN n::float8 END AS f FROM (
  SELECT round(k * 7919 % 2001 / 8.0 - 125, k % 5) FROM generate_series(1, 1200) k
  UNION ALL SELECT unnest('{NULL,0.00,-0.5,0.5,-0.001,9007199254740993,0.9007199254740993,288230376151711743,-288230376151711744,
    299999999999999999,30000000000000000,2.9999999999999999,1e-18,1e-19,1e40,1e300,NaN,Infinity,-Infinity}'::numeric[])) t (n);
SELECT * FROM kernels('number', 'round(n)', 'round(n, 2)', 'round(n, 18)', 'round(n, -1)', 'trunc(n)', 'trunc(n, (id % 7 - 2)::int)',
  'floor(n)', 'ceil(n)', 'floor(n / 3)', 'floor(n / 0.7)', 'ceil(n / 50.0)', 'trunc(n / -7)', 'floor(n / 30000000000000001)',
  'round(n / 3)', 'trunc(n / 3, 1)', 'n::float8', 'trunc(f)', 'id::int::bool', '(n > 1)::int', '(n > 1)::text',
  'floor(1 / n)');
-- NaN is an error before 19.
SELECT expression, interpreted <> 'DIFFERENT' AS as_in_stock
FROM kernels('number', 'width_bucket(n, 0, 100, 7)', 'width_bucket(f, 0, 100, 7)', 'width_bucket(f, 100, 0, 7)');
SELECT * FROM kernels('number WHERE id <> 1217', 'width_bucket(n, 100, -2.5, 7)', 'width_bucket(n, -100, 50, 12)',
  'width_bucket(n, 0, 2.75, 11)', 'width_bucket(n, 0, 3, 3)', 'width_bucket(n, 0, 90000000000000003, 3)', 'width_bucket(f, 0, 100, 7)');
SELECT e, kernel(e, 'number'), kernel(format('CASE WHEN id > 1 THEN %s END', e), 'number LIMIT 1') AS unfetched
FROM unnest(ARRAY['width_bucket(n, 1, 1.0, 7)', 'width_bucket(f, 1, 1, 7)', $$width_bucket(f, 0, 'Infinity', 7)$$,
                  $$width_bucket(n, 0, 'NaN', 7)$$, 'width_bucket(f, 0, 1, 0)', 'width_bucket(n, 0, 1, 2147483647)']) e;

-- Two rows are toasted.  Long strings that differ only in the middle are told apart.
CREATE TABLE word AS SELECT id, (ARRAY['', 'a', ' é b,c ', 'straße,日本語', NULL, repeat('ab,', 100), repeat('x', 30) || id % 3 || repeat('x', 30),
  md5(id::text)])[1 + id % 8] || CASE WHEN id IN (1, 2) THEN repeat('z,', 9000) ELSE '' END AS s FROM generate_series(1, 1500) id;
SELECT * FROM kernels('word', 'substr(s, 3)', 'substr(s, -1, 4)', 'substring(s FROM 2 FOR id % 40)', $$strpos(s, 'b')$$,
  $$position('1' IN s)$$, $$split_part(s, ',', 2)$$, $$split_part(s, ',', -1)$$, $$replace(s, 'é', 'ee')$$, $$s || '!'$$, 's || s',
  $$ltrim(s, 'x ')$$, 'rtrim(s)', 'initcap(s)', 'octet_length(s)', 's::varchar(3)', $$s < 'b'$$, $$s LIKE '%2x%'$$);
-- The rows that would raise lie past the LIMIT.
SELECT CASE WHEN id > 0 THEN substr(s, 1, 2 - id) END, CASE WHEN id > 2 THEN split_part(s, ',', 0) END FROM word LIMIT 2;
CREATE TABLE short (s varchar(1));
INSERT INTO short SELECT CASE WHEN id > 0 THEN s END FROM word WHERE id > 2;

-- A key of several columns is one lookup, and its CASE the only one that is listed.
SELECT 'CASE ' || string_agg(format('WHEN id %% 50 = %s AND n = %s THEN %1$s', id % 50, n), ' ') || ' END' AS composite
FROM number WHERE id <= 60 \gset
SELECT kernel(:'composite', 'number');
SELECT jsonb_path_query_array(line::jsonb, '$[0].Plan.Cases[*]."Arms by Lookup"')
FROM plan_lines(format('SELECT %s FROM number', :'composite'), 'ANALYZE, FORMAT JSON') line;

-- Results are remembered in a table that grows, starts again when the values move on, or gives up.
CREATE TABLE long AS SELECT id, (id % 3000)::text AS cyclic, (id / 10)::text AS moving, id::text AS single FROM generate_series(1, 140000) id;
SET work_mem = '1MB';
SELECT * FROM kernels('long', $$cyclic || 'a'$$, $$moving || 'a'$$, $$single || 'a'$$);

DROP TABLE long;
