-- Every rule and operator against stock PostgreSQL, over edge values and zone transitions.
-- For a longer run, change the seed, raise the rounds and add scenes.
\set seed 0.25
\set rounds 5
\set ECHO none
CREATE SCHEMA preimage_property;
SET search_path = preimage_property;
SET DateStyle = ISO;
SET enable_seqscan = off;
SET plan_cache_mode = force_generic_plan;
SET jit = off;
SET TimeZone = 'UTC';

-- Moments around which a zone does something awkward.
CREATE TABLE scene (zone text, moment timestamptz);
INSERT INTO scene VALUES
  ('America/New_York', '2023-03-12 07:00Z'),     -- a skipped hour
  ('America/Havana', '2020-11-01 05:00Z'),       -- a month that starts twice
  ('America/St_Johns', '2009-11-01 02:31Z'),     -- back across midnight
  ('America/Sao_Paulo', '2018-11-04 03:00Z'),    -- a day without a midnight
  ('Pacific/Apia', '2011-12-30 10:00Z'),         -- a skipped day
  ('Australia/Lord_Howe', '2023-04-01 15:00Z'),  -- back by half an hour
  ('Africa/Monrovia', '1972-01-07 00:44:30Z'),   -- an offset with seconds
  ('AAA0BBB-100,M3.2.0,M11.1.0', '2021-03-14 02:00Z');

-- Expressions of a column x.  In them, @zone and @moment stand for the scene's.
-- "beside" is a condition without which the expression has no range.
CREATE TABLE expression (type regtype, sql text, beside text);

CREATE VIEW number_type AS
SELECT unnest('{int2, int4, int8, float4, float8, numeric}'::regtype[]) AS type;

INSERT INTO expression
SELECT a.type, format(form, b.type)
FROM number_type a, number_type b, unnest('{x + 7::%s, x - 7::%s, x * (-3)::%s, x / 10::%s}'::text[]) form
WHERE EXISTS (SELECT FROM pg_operator WHERE oprleft = a.type AND oprright = b.type AND oprname = '+')
UNION ALL
SELECT a.type, format('x::%s', b.type) FROM number_type a, number_type b WHERE a.type <> b.type
UNION ALL
SELECT type, format(form, type)
FROM number_type, unnest('{-x, 5::%s - x, 4::%s * x, x / (-1)::%s, floor(x / 3)::int8, round(x)}'::text[]) form
UNION ALL
SELECT type, sql
FROM unnest('{float8, numeric}'::regtype[]) type,
     unnest(ARRAY['floor(x)', 'ceil(x)', 'ceiling(x)', 'trunc(x)', 'floor(x / 0.1)', 'x * 1.1',
                  'width_bucket(x, -1, 2, 30)', 'width_bucket(x, 9, 0, 3)', 'round(x::numeric, 1)',
                  'trunc(x::numeric, -1)', 'x::numeric(8,1)', 'to_timestamp(x)', 'div(x::numeric, -2.5)',
                  'width_bucket(x, ARRAY[-3, 0.5, 0.5, 4.3])']) sql
UNION ALL
SELECT 'text', unnest(ARRAY['left(x, 2)', 'substring(x FROM 0 FOR 2)', 'substr(x, 1, 3)',
                            'left(left(x, 3), 1)', 'left(x, 2) COLLATE "C"', 'lower(x)', 'upper(x)'])
UNION ALL
SELECT type, sql
FROM unnest('{int2, int4, int8}'::regtype[]) type, unnest(ARRAY['x::text COLLATE "C"', 'upper(x::text)']) sql
UNION ALL
SELECT type, sql
FROM unnest('{date, timestamp}'::regtype[]) type,
     unnest(ARRAY['x::text COLLATE "C"', 'extract(year FROM x)::int * 100 + extract(month FROM x)::int',
                  $$24288 - 12 * date_part('year', x) - date_part('month', x)$$,
                  '(extract(isoyear FROM x) * 100 + extract(week FROM x)) * 10 + extract(isodow FROM x)',
                  $$age(x, timestamp '2023-01-31 12:00')$$, $$age(timestamp '2023-03-31', x)$$,
                  $$date_part('year', age(timestamp '2024-03-12', x))$$,
                  $$extract(day FROM timestamp '2023-03-12 01:00' - x)$$]) sql
UNION ALL
SELECT 'date', unnest(ARRAY['x + 3', 'x - 3', $$x - date '2020-01-01'$$, $$date '2020-01-01' - x$$,
                            'x::timestamp', $$x + interval '1 month 1 hour'$$, $$x - interval '1 year'$$])
UNION ALL
SELECT 'int4', $$date '2020-01-01' - x$$
UNION ALL
SELECT type, sql
FROM unnest('{int8, float8}'::regtype[]) type,
     unnest(ARRAY[$$x::int4 * interval '-1 ms'$$, $$interval '1 day' * x$$, $$timestamp 'epoch' + x * interval '1 second'$$,
                  $$timestamptz '2023-03-12' - interval '1 hour' * x$$, $$date '1899-12-30' + x * interval '1 day'$$]) sql
UNION ALL
SELECT type, format('extract(%s FROM x)', field)
FROM unnest('{date, timestamp}'::regtype[]) type,
     unnest('{year, isoyear, decade, century, millennium, epoch}'::text[]) field
UNION ALL
SELECT 'timestamp', format('date_trunc(%L, x)', unit)
FROM unnest('{us, ms, second, minute, hour, day, week, month, quarter, year, decade, century, millennium}'::text[]) unit
UNION ALL
SELECT 'timestamp', unnest(ARRAY['x::date', $$date_part('epoch', x)$$, $$date_part('year', x)::int$$,
  $$x - timestamp 'epoch'$$,
  $$x + interval '1 month -2 days 3 hours'$$, $$x - interval '13 months'$$, $$to_char(x, 'YYYY')$$,
  $$to_char(x, 'YYYYMM')::int$$, $$to_char(x, 'YYYYMMDDHH24MISS')::int8$$,
  $$to_char(x, 'dd/mm/yyyy')$$, $$to_char(x, 'YYYYMMDD"T"HH24:MI:SS')$$])
UNION ALL
SELECT type, format(form, type)
FROM unnest('{timestamp, timestamptz}'::regtype[]) type,
     unnest(ARRAY['x::timestamp(0)', 'x::timestamptz(5)', $$x AT TIME ZONE interval '-3:30'$$,
                  $$x AT TIME ZONE 'EST'$$, $$x AT TIME ZONE 'MSK'$$, $$x - '2020-01-01'::%s$$,
                  $$'2020-01-01'::%s - x$$, $$extract(epoch FROM x - '2020-01-01'::%s)$$,
                  $$date_part('epoch', '2020-01-01'::%s - x)$$, $$date_bin('7 hours', x, '2020-01-01 00:10')$$]) form;

-- These run in every scene.
INSERT INTO expression
SELECT 'timestamptz'::regtype, unnest(ARRAY['x::date', 'x::timestamp', 'x AT TIME ZONE @zone',
  $$date_trunc('minute', x)$$, $$date_trunc('hour', x, @zone)$$, $$date_trunc('day', x)$$,
  $$date_trunc('month', x, @zone)$$, $$x + interval '1 day'$$, $$x - interval '1 month 2 hours'$$,
  'extract(year FROM x)', $$date_part('epoch', x)$$, $$to_char(x, 'YYYY-MM-DD')$$,
  'x::text COLLATE "C"', $$age(timestamptz '2023-03-12 07:30Z', x)$$,
  '(extract(year FROM x) * 1000 + extract(doy FROM x)) * 24 + extract(hour FROM x)']) || ' /* @zone */'
UNION ALL
SELECT 'timestamp', unnest(ARRAY['x::timestamptz /* @zone */', 'x AT TIME ZONE @zone'])
UNION ALL
SELECT 'date', 'x::timestamptz /* @zone */'
UNION ALL
SELECT 'timestamptz', unnest(ARRAY[$$date_add(x, '1 day')$$, $$date_subtract(x, '1 day')$$,
                                   $$date_add(x, '1 month', 'America/New_York')$$,
                                   $$date_subtract(x, '1 day', 'America/New_York')$$])
WHERE current_setting('server_version_num')::int >= 160000
UNION ALL
SELECT unnest('{timestamp, timestamptz}'::regtype[]), 'x AT LOCAL'
WHERE current_setting('server_version_num')::int >= 170000;

INSERT INTO expression
SELECT 'date'::regtype, format('extract(%s FROM x)', field), $$x BETWEEN '2023-01-01' AND '2023-04-30'$$
FROM unnest('{quarter, month, week, day, doy, dow, isodow}'::text[]) field
UNION ALL
VALUES ('timestamptz'::regtype, 'extract(day FROM x)', 'extract(year FROM x) = extract(year FROM @moment)'),
       ('timestamptz', $$date_part('hour', x AT TIME ZONE @zone)$$,
        $$x >= @moment - interval '20 hours' AND x < @moment + interval '30 hours'$$),
       ('timestamp', $$extract(month FROM x + interval '100 days')$$, $$date_trunc('year', x) = '2023-01-01'$$);

-- Values as text.  Those that a type refuses are dropped later.
CREATE TABLE edge (category "char", value text);
INSERT INTO edge
SELECT 'N', g::text FROM generate_series(-12, 12) g
UNION ALL
SELECT 'N', (g / 10.0 + nudge)::text
FROM unnest('{-25, -15, -10, -5, 0, 3, 5, 10, 25, 43, 90}'::int[]) g, unnest('{0, 2e-16, -2e-16, 1e-22, -1e-22}'::numeric[]) nudge
UNION ALL
SELECT 'N', (sign * (2::numeric ^ bits)::numeric(30) + step)::text
FROM unnest('{15, 24, 31, 53, 63}'::int[]) bits, unnest('{-1, 1}'::int[]) sign, unnest('{-8, -1, 0, 1}'::int[]) step
UNION ALL
SELECT 'N', unnest('{NaN, Infinity, -Infinity, -0, 5e-324, 1e-45, 1e-2500, 3.4e38, 1e300, 1234567.5, 1700000000.0000002}'::text[])
UNION ALL
SELECT 'D', (make_timestamp(year, 1, 1, 0, 0, 0) + step)::text
FROM unnest('{-2023, -1001, -1000, -101, -11, -1, 1, 10, 1970, 2000, 2001, 2021, 2023, 10000}'::int[]) year,
     unnest('{0, -1 us, 0.5 s, -0.5 s, 3 days}'::interval[]) step
UNION ALL
SELECT 'D', unnest('{infinity, -infinity, 4714-11-24 BC, 4714-11-25 12:00 BC, 294276-12-31, 294276-12-31 23:59:59.999999,
                     294277-01-01, 5874897-12-31}'::text[])
UNION ALL
SELECT 'S', unnest(ARRAY['', 'a', 'a ', 'a%', 'a%b', 'a_', 'a\', 'ab', 'ab ', 'abc', 'abcd', 'abz', 'Ab', 'ac', 'acd', 'b',
  U&'a\007F', U&'a\0080', U&'\043Fx', U&'\0440', U&'a\D7FFx', U&'a\E000', U&'a\+10FFFF', U&'a\+10FFFFz', U&'\+10FFFF\+10FFFF'])
UNION ALL
SELECT 'T', unnest('{0, 1 us, -1 day, 36 hours, 1 month, 1000 years}'::text[]);

-- In UTC, since an offset of over 16 hours can be printed but not read back.
CREATE FUNCTION texts(anyarray) RETURNS text[] LANGUAGE plpgsql SET TimeZone = 'UTC'
  AS 'BEGIN RETURN $1::text[]; END';

CREATE FUNCTION samples(type regtype, moment timestamptz) RETURNS text[] LANGUAGE sql AS $$
  SELECT ARRAY(SELECT value FROM edge WHERE category = (SELECT typcategory FROM pg_type WHERE oid = type))
         || CASE WHEN type = 'timestamptz'::regtype THEN texts(near)
                 WHEN type IN ('date'::regtype, 'timestamp') THEN near::timestamp[]::text[] END
  FROM (SELECT array_agg(origin + step * interval '1 hour' - early * interval '1 us') AS near
        FROM unnest(ARRAY[moment, date_trunc('hour', moment)]) origin, generate_series(0, 1) early,
             unnest('{-744, -720, -100, -25, -24, -23, -2, -1, -0.5, 0, 0.5, 1, 2, 21, 22, 23, 24, 25, 100, 720, 744}'::float8[]) step) s
$$;

-- The values of the type for which the expression raises no error.
CREATE FUNCTION accepted(candidates text[], type regtype, sql text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  half int := cardinality(candidates) / 2;
  result text[];
BEGIN
  EXECUTE format('SELECT texts(array_agg(x)), count(%s) FROM (SELECT unnest($1)::%s AS x) s', sql, type)
    INTO result USING candidates;
  RETURN result;
EXCEPTION WHEN data_exception OR feature_not_supported THEN
  RETURN CASE WHEN half > 0 THEN accepted(candidates[:half], type, sql) || accepted(candidates[half + 1:], type, sql) END;
END $$;

CREATE FUNCTION pick(choices anyarray) RETURNS anyelement LANGUAGE sql
  AS 'SELECT choices[1 + floor(random() * cardinality(choices))]';

-- Each trial has its own rows in the table for its type.  With statistics, a range might not seem to pay.
CREATE TABLE trial (id serial, zone text, tbl name, result_type regtype, sql text, beside text, outputs text[]);
CREATE TABLE pool (type regtype, zone text, moment timestamptz, samples text[]);

CREATE PROCEDURE set_up() LANGUAGE plpgsql AS $$
DECLARE
  e record;
  t trial;
  inputs text[];
BEGIN
  FOR e IN SELECT DISTINCT type FROM expression LOOP
    EXECUTE format('CREATE TABLE %1$I (trial int, id serial, x %2$s) WITH (autovacuum_enabled = off);
                    CREATE INDEX ON %1$I (trial, x %3$s)',
                   'of ' || e.type, e.type, CASE WHEN e.type = 'text'::regtype THEN 'text_pattern_ops' END);
  END LOOP;
  FOR e IN SELECT * FROM expression, scene
           WHERE concat(sql, beside) LIKE '%@%' OR moment = '2023-03-12 07:00Z'
           ORDER BY type::oid, sql COLLATE "C", moment, zone COLLATE "C" LOOP
    PERFORM set_config('TimeZone', e.zone, true);
    SELECT samples INTO inputs FROM pool WHERE (type, zone, moment) = (e.type, e.zone, e.moment);
    IF NOT FOUND THEN
      inputs := accepted(samples(e.type, e.moment), e.type, 'x');
      INSERT INTO pool VALUES (e.type, e.zone, e.moment, inputs);
    END IF;

    t := (nextval('trial_id_seq'), e.zone, 'of ' || e.type, NULL, replace(e.sql, '@zone', quote_literal(e.zone)),
          replace(coalesce(e.beside, 'true'), '@moment', format('%L::timestamptz', (texts(ARRAY[e.moment]))[1])), NULL);
    EXECUTE format('WITH r AS (INSERT INTO %I (trial, x) SELECT $1, unnest($2)::%s RETURNING x, %s AS y)
                    SELECT pg_typeof(min(y)), texts(array_agg(y) FILTER (WHERE y IS NOT NULL AND %s)) FROM r',
                   t.tbl, e.type, t.sql, t.beside)
      INTO t.result_type, t.outputs USING t.id, accepted(inputs, e.type, format('ROW(%s, %s)', t.sql, t.beside)) || NULL::text;
    INSERT INTO trial VALUES (t.*);
  END LOOP;
END $$;

-- A comparand is mostly one of the outputs, and else any value of any type that compares with them.
CREATE FUNCTION comparand(t trial, type regtype) RETURNS text LANGUAGE sql AS $$
  SELECT CASE WHEN random() < 0.03 THEN NULL
              WHEN random() < 0.7 THEN (accepted(ARRAY[pick(t.outputs)], type, 'x'))[1]
              ELSE (accepted(ARRAY[pick(samples(type, (SELECT min(moment) FROM scene WHERE zone = t.zone)))], type, 'x'))[1] END
$$;

-- Whether the column itself is an index condition.  USING makes the plan a single-use one.
CREATE FUNCTION has_range(statement text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan USING 0;
  RETURN plan::text ~ '"Index Cond": "[^\n]*\mx\M';
END $$;

CREATE TABLE outcome (trial int, form text, condition text, constants_agree bool, generic_agrees bool,
                      constants_range bool, generic_range bool);

CREATE PROCEDURE compare(t trial, form text, type regtype, a text, b text, explain bool) LANGUAGE plpgsql AS $$
DECLARE
  query text := format('SELECT array_agg(id ORDER BY id) FROM %I WHERE trial = %s AND %s AND ', t.tbl, t.id, t.beside);
  constants text := format(form, '(' || t.sql || ')', format('%L::%s', a, type), format('%L::%s', b, type));
  definition text := format('PREPARE generic(%1$s, %1$s) AS %2$s', type, query || format(form, '(' || t.sql || ')', '$1', '$2'));
  call text := format('EXECUTE generic(%L, %L)', a, b);
  expected int[];
  with_constants int[];
  with_parameters int[];
BEGIN
  SET LOCAL caseopt.enable_preimage = off;
  EXECUTE definition;
  BEGIN
    EXECUTE call INTO expected;
  EXCEPTION WHEN data_exception OR feature_not_supported THEN
    DEALLOCATE generic;
    RETURN;
  END;
  DEALLOCATE generic;

  SET LOCAL caseopt.enable_preimage = on;
  EXECUTE query || constants INTO with_constants USING 0;
  EXECUTE definition;
  EXECUTE call INTO with_parameters;
  INSERT INTO outcome
  VALUES (t.id, form, constants, with_constants IS NOT DISTINCT FROM expected, with_parameters IS NOT DISTINCT FROM expected,
          explain AND has_range(query || constants), explain AND has_range(call));
  DEALLOCATE generic;
END $$;

CREATE TABLE operator AS
SELECT ARRAY['%s = %s', '%s <> %s', '%s < %s', '%s <= %s', '%s > %s', '%s >= %s', '%2$s < %1$s', '%2$s >= %1$s',
             '%s BETWEEN %s AND %s', '%s NOT BETWEEN %s AND %s', '%s IN (%s, %s)', '%s NOT IN (%s, %s)',
             '%s < ANY (ARRAY[%s, %s])', '%s >= ALL (ARRAY[%s, %s])', '%s IS DISTINCT FROM %s',
             '%s IS NOT DISTINCT FROM %s', '(%1$s = %2$s OR %1$s > %3$s)', '(%s <= %s) IS NOT TRUE',
             '(%1$s IS NULL OR %1$s = %2$s)', '(%1$s IS NOT NULL AND %1$s <> %2$s)'] AS forms;

CREATE PROCEDURE run(rounds int) LANGUAGE plpgsql AS $$
DECLARE
  t trial;
  type regtype;
  comparable regtype[];
BEGIN
  FOR t IN SELECT * FROM trial ORDER BY id LOOP
    PERFORM set_config('TimeZone', t.zone, true);
    SELECT array_agg(p.oid ORDER BY p.oid) INTO comparable FROM pg_type p, pg_type r
    WHERE r.oid = t.result_type AND p.typcategory = r.typcategory
      AND (p.oid = r.oid OR p.oid IN (SELECT e.type FROM expression e));

    -- The first round shows that the rewrite runs, on an unremarkable output.
    CALL compare(t, '%s = %s', t.result_type,
                 t.outputs[CASE WHEN t.tbl ~ 'date|time' THEN greatest(cardinality(t.outputs) - 12, 1) ELSE 14 END], NULL, true);
    FOR round IN 2..rounds LOOP
      type := CASE WHEN random() < 0.6 THEN t.result_type ELSE pick(comparable) END;
      DECLARE
        form text := pick(forms) FROM operator;
      BEGIN
        CALL compare(t, form, type, comparand(t, type), comparand(t, type), false);
      END;
    END LOOP;
    COMMIT;
  END LOOP;
END $$;

SELECT FROM setseed(:seed) \gset
CALL set_up();
CALL run(:rounds);
\set ECHO all
-- Conditions that gave other rows than stock.
SELECT zone, tbl, condition, beside, constants_agree, generic_agrees
FROM outcome JOIN trial ON id = trial WHERE NOT (constants_agree AND generic_agrees);
-- Expressions that got no range with a constant, or none with a parameter.  Spellings have no hull.
SELECT tbl, regexp_replace(sql, ' /\*.*', '') COLLATE "C" AS sql, bool_or(constants_range) AS constants, bool_or(generic_range) AS generic
FROM trial LEFT JOIN outcome ON id = trial
WHERE sql !~ '^(lower|upper)\(x\)' -- Few comparisons of these have one; t/test_range_forms.py shows which.
GROUP BY 1, 2 HAVING (bool_or(constants_range) AND bool_or(generic_range)) IS NOT TRUE ORDER BY 1, 2;
-- Operators that were never tried.
SELECT unnest(forms) FROM operator EXCEPT SELECT form FROM outcome;
-- Rules that no expression calls.  A view's stored tree has the OIDs, but not of output functions.
DO $$
DECLARE
  t trial;
BEGIN
  FOR t IN SELECT DISTINCT ON (tbl, regexp_replace(sql, '''\w+/\w+''', '')) * FROM trial LOOP
    EXECUTE format('CREATE VIEW calls_%s AS SELECT %s AS y FROM %I', t.id, t.sql, t.tbl);
  END LOOP;
END $$;
SELECT function FROM caseopt.rules WHERE kind = 'built-in' AND function::text !~ 'out\('
EXCEPT
SELECT (regexp_matches(ev_action, 'funcid (\d+)', 'g'))[1]::oid FROM pg_rewrite WHERE ev_class::regclass::text ~ '^calls_';
SET client_min_messages = warning;
DROP SCHEMA preimage_property CASCADE;
