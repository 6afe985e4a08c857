-- The range that each family of rules gives, and whether the original test stays.
CREATE SCHEMA preimage_ranges;
SET search_path = preimage_ranges;
SET DateStyle = ISO;
SET TimeZone = 'America/New_York';
SET enable_seqscan = off;
SET enable_indexscan = off;
SET enable_indexonlyscan = off;
CREATE DOMAIN past AS timestamp CHECK (VALUE < '2024-01-01');
CREATE TABLE sample (i2 int2, i int, b bigint, f4 float4, f float8, n numeric, d date, t timestamp, tz timestamptz, p past, u uuid);
CREATE INDEX ON sample (i2); CREATE INDEX ON sample (i); CREATE INDEX ON sample (b); CREATE INDEX ON sample (f4);
CREATE INDEX ON sample (f); CREATE INDEX ON sample (n); CREATE INDEX ON sample (d); CREATE INDEX ON sample (t);
CREATE INDEX ON sample (tz); CREATE INDEX ON sample (p); CREATE INDEX ON sample (u);

-- USING makes the plan a single-use one, so that ranges which follow TimeZone are constants too.
CREATE FUNCTION ranges(VARIADIC conditions text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  condition text;
  plan json;
BEGIN
  FOREACH condition IN ARRAY conditions LOOP
    EXECUTE 'EXPLAIN (FORMAT JSON) SELECT FROM sample WHERE ' || condition INTO plan USING 0;
    plan := plan->0->'Plan';
    RETURN NEXT condition || '  =>  ' ||
      regexp_replace(coalesce(plan->>'One-Time Filter', plan->>'Recheck Cond', 'no range'), '::[a-z][a-z ]*[a-z](\[\])?|[()]', '', 'g') ||
      CASE WHEN plan->>'Recheck Cond' IS NOT NULL AND plan->>'Filter' IS NOT NULL THEN ', rechecked' ELSE '' END;
  END LOOP;
END $$;
\pset format unaligned
\pset tuples_only on

-- Operators
SELECT ranges('floor(f) = 3', 'floor(f) = 3.5', 'floor(f) <> 3', 'floor(f) <> 3.5', '3 < floor(f)', 'floor(f) <= 3.5',
  'floor(f) BETWEEN 3 AND 5', 'floor(f) IN (3, 4, 7, NULL)', 'floor(f) NOT IN (3, NULL)', $$floor(f) > ALL ('{1, 3}')$$,
  'floor(f) IS DISTINCT FROM 3', 'floor(f) IS NOT DISTINCT FROM 3', 'floor(i) IN (1, 3, 5)', $$floor(f) = 'NaN'$$);

-- Only fields that repeat, and to_char, are NULL for an infinity.
SELECT ranges('tz::date IS NULL', 'extract(year FROM tz)::int IS NULL', 'floor(f) IS NOT NULL', 'i + 1 IS DISTINCT FROM 5',
  'extract(month FROM t) IS NOT NULL', $$to_char(t, 'YYYY') IS NULL$$, $$date_trunc('eon', t) IS NULL$$);

-- Past 100 values, a list gives its hull.
SELECT regexp_replace(ranges(format('i / 10 = ANY (%L)', array_agg(g))), '\{.*\}', count(*) || ' values')
FROM generate_series(2500, 2501) size, generate_series(1, size) g GROUP BY size ORDER BY size;

-- Rounding and casts
SELECT ranges('ceil(n) = 3', 'trunc(f) = 0', 'round(f) = 3', 'round(n) = -3', 'round(n, 2) = 1.01', 'trunc(n, -1) = 20',
  'f::int = 2', 'floor(f4) = 3', 'floor(i2) >= 2.5', 'floor(b) = 9007199254740996', 'n::float8 = 0.5', 'n::numeric(3,1) = 1');

-- Arithmetic.  A range that reaches an integer overflow keeps the test, which reports it.
SELECT ranges('i / 10 = 0', '100 - i = 5', '-3 * b BETWEEN 1 AND 10', 'i + 1 > 5', 'i2 + 1::int8 > 5', '-n > 2', 'n * 100 = 4250',
  'floor(f / 0.1) = 42', 'floor(n / 10)::bigint = 4', 'div(n, 10) = -2', 'width_bucket(f, 0, 64, 8) = 6',
  'width_bucket(n, 10, 0, 5) = 2', 'width_bucket(i, ARRAY[0, 10, 100]) = 2',
  $$width_bucket(u, '{10000000000000000000000000000000}'::uuid[]) = 0$$);

-- Truncation
SELECT ranges($$date_trunc('month', t) = '2024-03-01'$$, $$date_trunc('day', t) >= '2024-03-10 08:00'$$,
  $$date_trunc('day', tz) = '2024-03-10'$$, $$date_trunc('hour', tz) = '2023-11-05 01:00-04'$$,
  $$date_trunc('day', tz, 'Asia/Tokyo') = '2024-03-10 00:00+09'$$, $$date_trunc('month', d) = '2024-03-01'$$,
  $$date_trunc('month', p) = '2023-12-01'$$, $$date_bin('15 min', t, '2024-01-01 00:05') = '2023-12-31 23:50'$$,
  $$date_trunc('year', t) = '294276-01-01'$$, $$date_trunc('year', t) = 'infinity'$$);

-- Casts and zones
SELECT ranges($$tz::date = '2024-03-10'$$, $$(tz AT TIME ZONE 'America/St_Johns')::date = '2006-10-29'$$,
  $$(tz AT TIME ZONE 'Pacific/Apia')::date = '2011-12-30'$$, $$t AT TIME ZONE 'America/New_York' = '2023-03-12 03:15'$$,
  $$(tz AT TIME ZONE interval '+03:00')::date = '2024-03-10'$$, $$(tz AT TIME ZONE 'MSK')::date = '2024-03-10'$$,
  $$t::date >= timestamptz '2024-03-10 12:00'$$, $$t::timestamp(0) = '2024-03-10'$$, $$to_timestamp(b)::date = '2024-03-10'$$);

-- In Tokyo, midnight on 294277-01-01 is a valid instant, but the operators put that date after them all.
SET TimeZone = 'Asia/Tokyo';
SELECT ranges($$d + 1 < timestamptz '294276-12-31 23:00Z'$$, $$d + 1 > timestamptz '294276-12-31 23:00Z'$$);
SET TimeZone = 'America/New_York';

-- Intervals and days
SELECT ranges($$t + interval '1 month' = '2023-02-28'$$, $$tz + interval '1 day' >= '2024-03-10 12:00'$$,
  $$tz + interval '24 hours' >= '2024-03-10 12:00'$$, $$d - 7 < '2024-03-10'$$, $$d - date '2024-01-01' = 31$$,
  $$timestamp '2024-03-10' - t < interval '36 hours'$$, $$extract(epoch FROM timestamp '2024-03-10' - t) < 60$$,
  $$extract(day FROM timestamp '2024-03-10' - t) = 1$$);

-- Before 16 the first two differences wrap round, and later they fail.  The last starts past the calendar.
CREATE FUNCTION agrees(condition text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
  passes bool;
  found_it bool;
BEGIN
  EXECUTE 'SELECT ' || condition || ' FROM sample' INTO passes;
  EXECUTE 'SELECT count(*) = 1 FROM sample WHERE ' || condition INTO found_it;
  RETURN passes = found_it;
EXCEPTION WHEN datetime_field_overflow THEN
  RETURN current_setting('server_version_num')::int >= 160000;
END $$;
INSERT INTO sample (t) VALUES ('294276-12-31 23:59:59.9');
SELECT agrees($$t - 'epoch' < interval '1 day'$$), agrees($$t - 'epoch' > interval '1 day'$$),
  agrees($$t::timestamp(0) - '294276-12-31' = interval '1 day'$$);

-- A number of intervals.  Months differ in length, and in a zone so do days.
SELECT ranges($$(timestamp 'epoch' + b * interval '1 second')::date = '2024-03-10'$$,
  $$timestamptz 'epoch' + b / 1000 * interval '1 second' = '2024-03-10'$$, $$timestamptz 'epoch' - interval '1 ms' * b < 'epoch'$$,
  $$date '1899-12-30' + i * interval '1 day' = '2024-03-10'$$, $$timestamptz 'epoch' + i * interval '1 day' = '2024-03-10'$$,
  $$timestamp 'epoch' + i * interval '1 month' = '2024-03-01'$$, $$timestamptz 'epoch' + (tz - 'epoch') = '2024-03-10'$$);

-- Fields.  A periodic one needs a limit from another condition.
SELECT ranges('extract(year FROM tz) = 2024', 'extract(year FROM d) = -1', 'extract(isoyear FROM d) = 2020',
  $$date_part('century', t) = 20$$, 'extract(epoch FROM tz) BETWEEN 0 AND 60', 'extract(month FROM t) = 3',
  'extract(month FROM t) = 3 AND extract(year FROM t) = 2024', 'extract(year FROM t) >= 2024 AND extract(month FROM t) = 3',
  'extract(year FROM d) IN (2023, 2024) AND extract(quarter FROM d) = 2',
  'extract(hour FROM tz) = 9 AND extract(day FROM tz) = 5 AND extract(month FROM tz) = 3 AND extract(year FROM tz) = 2024',
  $$extract(month FROM tz AT TIME ZONE 'Asia/Tokyo') = 3 AND tz BETWEEN '2024-01-01' AND '2024-12-31'$$,
  'extract(year FROM to_timestamp(b)) = 2024 AND extract(month FROM to_timestamp(b)) = 3');

-- to_char drops the era.
SELECT ranges($$to_char(t, 'YYYY-MM') = '2024-03'$$, $$to_char(d, 'DD.MM.YYYY') = '29.02.2024'$$, $$to_char(t, 'YYYY-MM') = '2024-3'$$);

-- Left to PostgreSQL
SELECT ranges('i / 0 = 1', '10 / i = 1', 'i + b = 1', 'abs(i) = 1', 'i % 10 = 1', $$date_trunc('eon', t) = '2024-01-01'$$,
  $$tz AT TIME ZONE 'No/Where' = '2024-01-01'$$, $$date_bin('1 month', t, '2024-01-01') = '2024-01-01'$$,
  $$to_char(t, 'MM') = '03'$$, $$to_char(t, 'MM/YYYY') <> '03/2024'$$, 'width_bucket(i, ARRAY[5, 1]) = 1', '(i + 1)::oid < 5');

SELECT detail FROM unnest(ARRAY['extract(month FROM t) = 3', 'i / 0 = 1 AND 0 * i = 1', '10 / i = 1', 'i + b = 1']) condition,
  caseopt.explain('SELECT FROM sample WHERE ' || condition);

-- In a generic plan, rows that pass far from the others get a test of their own beside the bounds.
CREATE FUNCTION generic_range(condition text) RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'PREPARE generic AS SELECT FROM sample WHERE ' || condition;
  EXECUTE 'EXPLAIN (FORMAT JSON) EXECUTE generic' || CASE WHEN condition ~ '\$1' THEN '(NULL)' ELSE '' END INTO plan;
  DEALLOCATE generic;
  RETURN regexp_replace(coalesce(jsonb_path_query_first(plan::jsonb, '$.**."Recheck Cond"') #>> '{}', 'no range'),
                        '_bound\(''[^'']*''[^)]*|::[a-z][a-z ]*[a-z]|caseopt\.|[()]', '', 'g');
END $$;
SELECT condition || '  =>  ' || generic_range(condition)
FROM unnest(ARRAY['tz::date IS NULL', 'tz::date IS NOT DISTINCT FROM $1', 'tz::date IS NOT DISTINCT FROM current_date',
  'floor(f) >= ALL ($1)', '-f > $1', '-f BETWEEN $1 AND 5', $$to_char(t, 'YYYY') = $1$$,
  $$to_char(to_timestamp(b), 'YYYY') = $1$$]) condition;

-- A prefix reaches a "C" index and a pattern index, with a constant and with a parameter.
CREATE TABLE word (c text, pattern varchar(8));
CREATE INDEX ON word (c COLLATE "C");
CREATE INDEX ON word (pattern varchar_pattern_ops);
CREATE FUNCTION word_index_condition(condition text) RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'PREPARE words(text) AS SELECT FROM word WHERE ' || condition;
  EXECUTE $e$EXPLAIN (FORMAT JSON) EXECUTE words('ab')$e$ INTO plan;
  DEALLOCATE words;
  RETURN regexp_replace(coalesce(plan->0->'Plan'->'Plans'->0->>'Index Cond', 'no range'),
                        '::text| COLLATE "C"|caseopt\.|\(''[^$]*\$1|[()]', '', 'g');
END $$;
SELECT condition || '  =>  ' || word_index_condition(condition)
FROM unnest(ARRAY[$$left(c, 2) = 'ab'$$, $$left(pattern, 2) = 'a%'$$, $$substr(pattern, 1, 3) = 'ab'$$,
  $$left(c, 2) COLLATE "C" > 'ab'$$, 'left(c, 2) = $1', 'left(pattern, 2) = $1', $$left(c, -1) = 'ab'$$,
  $$substr(c, 2, 2) = 'ab'$$]) condition;

SET client_min_messages = warning;
DROP SCHEMA preimage_ranges CASCADE;
