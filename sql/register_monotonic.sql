-- The ranges that come from calling a function that is registered as monotonic.
CREATE SCHEMA register_monotonic;
SET search_path = register_monotonic, shared;
SET DateStyle = 'ISO';
SET TimeZone = 'UTC';
SET enable_seqscan = off;
SET jit = off;

CREATE DOMAIN quantity AS int CHECK (VALUE BETWEEN 100 AND 5000);
CREATE TABLE t (id int, small smallint, big bigint, x float8, light float4, n numeric, day date,
                ts timestamptz, q quantity);
INSERT INTO t SELECT i, i, i * 1000000000000, i / 8.0, i / 8.0, i / 8.0, date '2023-01-01' + i,
                     timestamptz '2023-01-01' + i * interval '1 hour', i + 1100
FROM generate_series(-1000, 1000) i;
INSERT INTO t (x, n) VALUES ('NaN', 'NaN'), ('Infinity', 'Infinity'), ('-Infinity', '-Infinity'), (NULL, NULL);
SELECT format('CREATE INDEX ON t (%I)', c) FROM unnest('{id, small, big, x, light, n, day, ts, q}'::text[]) c \gexec
ANALYZE t;

-- A filter's index conditions, and whether it gives the rows that it gives without caseopt.
CREATE FUNCTION compare(filter text, OUT index_conditions text, OUT as_stock bool, OUT count bigint)
LANGUAGE plpgsql AS $$
DECLARE
    query text := 'SELECT count(*), array_agg(t ORDER BY ctid)::text FROM t WHERE ' || filter;
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    SELECT string_agg(regexp_replace(c #>> '{}', '::[a-z ]+|[()'']', '', 'g'), '; ') INTO index_conditions
    FROM jsonb_path_query(plan, 'strict $.**."Index Cond"') c;
    as_stock := value_is_stock('caseopt.enabled', format('SELECT q FROM (%s) q', query));
    EXECUTE query INTO count;
END $$;

CREATE PROCEDURE define(name text, arguments text, result text, body text, argument int DEFAULT 1)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE FUNCTION %s(%s) RETURNS %s IMMUTABLE LANGUAGE plpgsql AS %L',
                   name, arguments, result, 'BEGIN ' || body || '; END');
    PERFORM caseopt.register_monotonic(name::regproc::oid, argument);
END $$;

-- Operators
CALL define('fiscal_year', 'd date', 'int', $$RETURN extract(year FROM d + interval '3 months')$$);
CALL define('tens', 'v int', 'int', 'RETURN floor(v / 10.0)');
SELECT filter, c.* FROM (VALUES
    ('fiscal_year(day) = 2024'),
    ('2024 < fiscal_year(day)'),
    ('fiscal_year(day) <= 2020'),
    ('fiscal_year(day) BETWEEN 2021 AND 2022'),
    ('fiscal_year(day) IN (2021, 2025)'),
    ('fiscal_year(day) = 2024.5'),
    ('fiscal_year(day) IS NOT DISTINCT FROM 2024'),
    ('tens(id) = 3 OR tens(id) = -3'),
    ('tens(id) IN (1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31, 33)'),
    ('tens(id) = 2000000000')
) v(filter), compare(filter) c;
SELECT filter, as_stock, count FROM (VALUES
    ('fiscal_year(day) <> 2024'),
    ('fiscal_year(day) IS DISTINCT FROM 2024'),
    ('(fiscal_year(day) = 2024) IS NOT TRUE')
) v(filter), compare(filter) c;

-- The filter stays as a recheck
EXPLAIN (COSTS OFF) SELECT id FROM t WHERE tens(id) = 3;

-- Types, other arguments, and composition
CALL define('of_small', 'v smallint', 'int', 'RETURN v / 100');
CALL define('of_big', 'width bigint, v bigint', 'bigint', 'RETURN v / width', 2);
CALL define('of_float', 'v float8', 'float8', 'RETURN floor(v)');
CALL define('of_light', 'v float4', 'float8', 'RETURN ceil(v)');
CALL define('of_numeric', 'v numeric', 'numeric', 'RETURN floor(v)');
CALL define('of_time', 'v timestamptz', 'date', $$RETURN v AT TIME ZONE 'UTC' - interval '6 hours'$$);
CALL define('of_domain', 'v quantity', 'int', 'RETURN CASE WHEN v < 100 THEN 99 ELSE v / 100 END');
CALL define('grade', 'v int', 'text', $$RETURN CASE WHEN v < 10 THEN 'a' WHEN v < 20 THEN 'b' ELSE 'c' END$$);
SELECT filter, c.* FROM (VALUES
    ('of_small(small) = 0'),
    ('of_big(5000000000000, big) = -7'),
    ('of_big(big, 5) = 0 AND id > 990'),
    ('of_float(x) = 3'),
    ('of_float(x) > 124'),
    ('of_float(x) = ''NaN'''),
    ('of_light(light) = 0'),
    ('of_numeric(n) = 3'),
    ('of_numeric(n) = 0'),
    ('of_numeric(n) < -124'),
    ('of_time(ts) = ''2023-01-05'''),
    ('of_domain(q) = 1'),
    ('grade(id) = ''b'''),
    ('fiscal_year(day + 100) < 2021'),
    ('tens(tens(id)) = 4'),
    ('floor(of_float(x)) = 5')
) v(filter), compare(filter) c;

-- Calls that raise or return NULL cost no row and no error
CALL define('cubed', 'v int', 'int', 'RETURN v * v * v');
CALL define('cubed_float', 'v float8', 'float8', 'RETURN v * v * v');
CALL define('in_era', 'd date', 'int',
    $$IF d NOT BETWEEN '2020-01-01' AND '2025-12-31' THEN RAISE 'out of era'; END IF; RETURN extract(year FROM d)$$);
CALL define('with_hole', 'v int', 'int', 'RETURN CASE WHEN v NOT BETWEEN 25 AND 34 THEN v / 10 END');
CALL define('never', 'v int', 'int', 'RETURN NULL');
SELECT filter, c.* FROM (VALUES
    ('cubed(id) >= 997002999'),
    ('cubed(id) = 2147483647'),
    ('cubed_float(x) = 0'),
    ('cubed_float(x) BETWEEN 8 AND 27'),
    ('in_era(day) = 2022'),
    ('in_era(day) = 2020'),
    ('in_era(day) = 2025'),
    ('with_hole(id) = 2'),
    ('with_hole(id) = 3'),
    ('never(id) = 1'),
    ('of_big(0, big) = 1 AND id > 5000')
) v(filter), compare(filter) c;

-- A function that is not strict can let NULL rows pass
CALL define('or_zero', 'v int', 'int', 'RETURN coalesce(v / 10, 0)');
SELECT filter, c.* FROM (VALUES ('or_zero(id) = 0'), ('or_zero(id) = 1')) v(filter), compare(filter) c;

-- A function that plans a filter on itself
CREATE TABLE nothing (id int);
CALL define('looping', 'v int', 'int', $$EXECUTE 'SELECT FROM nothing WHERE looping(id) = 1'; RETURN v$$);
SELECT * FROM compare('looping(id) = 5');

-- A cancel is not mistaken for the function's own error
CALL define('cancelled', 'v int', 'int', 'RAISE query_canceled');
\set VERBOSITY sqlstate
EXPLAIN SELECT FROM t WHERE cancelled(id) = 1;
\set VERBOSITY default

-- SQL functions, which the planner inlines
CREATE FUNCTION by_case(d date) RETURNS int IMMUTABLE
    RETURN CASE WHEN extract(month FROM d) < 10 THEN extract(year FROM d) ELSE extract(year FROM d) + 1 END;
CREATE FUNCTION by_shift(d date) RETURNS int IMMUTABLE LANGUAGE sql
    AS $$ SELECT extract(year FROM d + interval '3 months')::int $$;
CREATE FUNCTION period(d date) RETURNS int IMMUTABLE STRICT
    RETURN extract(year FROM d)::int * 100 + extract(month FROM d)::int;
CREATE FUNCTION aligned(v int, digits int DEFAULT 1) RETURNS int IMMUTABLE
    RETURN v - v % (10 ^ digits)::int;
CREATE FUNCTION not_inlined(v int) RETURNS int IMMUTABLE RETURN (SELECT v / 10);
CREATE FUNCTION next_period(d date) RETURNS int IMMUTABLE RETURN period(d) + 1;
SELECT count(caseopt.register_monotonic(f::regproc::oid))
FROM unnest('{by_case, by_shift, period, aligned, not_inlined}'::text[]) f;
SELECT filter, c.* FROM (VALUES
    ('by_case(day) = 2024'),
    ('by_shift(day) = 2024'),
    ('by_case(day) BETWEEN 2021 AND 2022'),
    ('period(day) IN (202302, 202402)'),
    ('period(day + 1) = 202302'),
    ('aligned(id) = 20'),
    ('aligned(digits => 2, v => id) = 200'),
    ('aligned(by_case(day)) < 2020'),
    ('aligned(id) = 20 OR CASE WHEN false THEN aligned(id, 100) = 0 END'),
    ('not_inlined(id) = 2'),
    ('next_period(day) = 202303')
) v(filter), compare(filter) c;

-- Also behind a view, and with a parameter in a custom plan
CREATE VIEW booked AS SELECT id, by_case(day) AS year FROM t;
CREATE FUNCTION reads(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
    RETURN jsonb_path_query_first(plan, 'strict $.** ? (exists(@."Index Cond"))."Index Name"') #>> '{}';
END $$;
SELECT reads('SELECT id FROM booked WHERE year = 2024');
PREPARE q(int, int) AS SELECT count(*) FROM t WHERE aligned(id, $1) = $2;
SELECT reads('EXECUTE q(2, 300)');
EXECUTE q(2, 300);
SET plan_cache_mode = force_generic_plan;
SELECT reads('EXECUTE q(2, 300)');
EXECUTE q(2, 300);
RESET plan_cache_mode;

-- The promise covers calls of the function, and not the same expression written out
SELECT * FROM compare('id - id % 10 = 20');

-- An index on the call stays in use
DROP INDEX t_day_idx;
CREATE INDEX by_period ON t (period(day));
CREATE INDEX by_year ON t (fiscal_year(day));
SELECT reads('SELECT id FROM t WHERE period(day) = 202302'), reads('SELECT id FROM t WHERE fiscal_year(day) = 2024');

-- Partitions are pruned
CREATE TABLE ledger (day date) PARTITION BY RANGE (day);
CREATE TABLE ledger_old PARTITION OF ledger FOR VALUES FROM (MINVALUE) TO ('2023-10-01');
CREATE TABLE ledger_new PARTITION OF ledger FOR VALUES FROM ('2023-10-01') TO (MAXVALUE);
INSERT INTO ledger SELECT day FROM t WHERE day IS NOT NULL;
CREATE FUNCTION scanned(statement text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
    RETURN jsonb_path_query_array(plan, 'strict $.**."Relation Name"');
END $$;
SELECT scanned('SELECT * FROM ledger WHERE fiscal_year(day) = 2024'), scanned('SELECT * FROM ledger WHERE by_case(day) = 2023');

-- Without the right to call the function, the planner does not call it either
CALL define('secret', 'v int', 'int', $$RAISE NOTICE 'called'; RETURN v$$);
BEGIN;
CREATE ROLE regress_prober;
GRANT USAGE ON SCHEMA register_monotonic TO regress_prober;
GRANT SELECT ON t TO regress_prober;
REVOKE EXECUTE ON FUNCTION secret FROM PUBLIC;
SET LOCAL ROLE regress_prober;
SELECT id FROM t WHERE secret(id) = 1;
ROLLBACK;

SELECT count(caseopt.unregister(function)) FROM caseopt.rules WHERE kind = 'monotonic';
SET client_min_messages = warning;
DROP SCHEMA register_monotonic CASCADE;
