-- The hash lookup for a CASE over many constant keys: which arms it takes, and what they give.
CREATE SCHEMA case_lookup;
SET search_path = case_lookup, shared;
SET caseopt.enable_case_node = off;

-- n arms; %1$s in the pattern is the arm's number.
CREATE FUNCTION arms(pattern text, n int DEFAULT 40) RETURNS text LANGUAGE sql
    AS $$ SELECT string_agg(format(pattern, i), ' ' ORDER BY i) FROM generate_series(1, n) i $$;

-- The sizes of the lookups in a statement's plan.
CREATE FUNCTION lookups(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || statement INTO plan;
    RETURN coalesce((SELECT string_agg(DISTINCT m[1], ', ')
                     FROM regexp_matches(plan, 'case_match\(''(\d+) key', 'g') m), 'none');
END $$;

-- A statement's rows, or its SQLSTATE.
CREATE FUNCTION outcome(statement text, lookup bool) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN rows_with('caseopt.enable_case_lookup', lookup, statement);
EXCEPTION WHEN OTHERS THEN
    RETURN ARRAY['error', SQLSTATE];
END $$;

CREATE FUNCTION compare(statement text, OUT lookups text, OUT as_stock bool, OUT gives text)
LANGUAGE sql AS $$
    SELECT lookups(statement), ours = outcome(statement, false),
           CASE WHEN ours[1] = 'error' THEN ours[2] ELSE cardinality(ours) || ' rows' END
    FROM outcome(statement, true) ours
$$;

CREATE TABLE t (id int PRIMARY KEY, k int, small smallint, flag bool, label varchar(8));
INSERT INTO t SELECT i, nullif(i % 60, 59), i % 50 - 5, i % 7 = 0, 'v' || i % 45
FROM generate_series(1, 600) i;
ANALYZE t;

-- What a plan looks like
SELECT 'SELECT CASE k WHEN 0 THEN id ' || arms('WHEN %1$s THEN %1$s0', 11) || ' END FROM t' AS q \gset
EXPLAIN (VERBOSE, COSTS OFF) :q;

-- Forms of arms
SELECT name, c.* FROM (VALUES
    ('simple', 'k ' || arms('WHEN %1$s THEN -%1$s')),
    ('searched', arms('WHEN k = %1$s THEN -%1$s') || ' ELSE id'),
    ('key first', arms('WHEN %1$s = k THEN -%1$s WHEN k = %1$s + 30 THEN %1$s')),
    ('IN', arms('WHEN k IN (%1$s, %1$s + 9, NULL) THEN %1$s', 10)),
    ('hashed IN', arms('WHEN k IN (%1$s0, %1$s1, %1$s2, %1$s3, %1$s4, %1$s5, %1$s6, 1, 2) THEN %1$s', 4)),
    ('empty list', 'WHEN k = ANY (''{}'') THEN 0 ' || arms('WHEN k = %1$s THEN %1$s')),
    ('only empty lists', arms('WHEN k IN (NULL, NULL) THEN %1$s') || ' ELSE 0'),
    ('OR', arms('WHEN k = %1$s OR %1$s + 20 = k OR k IN (0, %1$s + 40) THEN %1$s', 10)),
    ('not distinct', arms('WHEN k IS NOT DISTINCT FROM %1$s THEN %1$s')),
    ('expression', arms('WHEN id %% 50 = %1$s THEN %1$s')),
    ('cast argument', 'k ' || arms('WHEN %1$s.0 THEN %1$s')),
    ('first match wins', 'k ' || arms('WHEN %1$s / 3 THEN nullif(%1$s, 9)') || ' ELSE -1'),
    ('wider keys', arms('WHEN small = 4294967296 * (%1$s %% 2) + %1$s THEN %1$s WHEN small = -%1$s THEN 0')),
    ('extreme keys', 'k WHEN 9223372036854775807 THEN 1 WHEN -9223372036854775808 THEN 2 '
        || arms('WHEN %1$s THEN %1$s')),
    ('interrupted', arms('WHEN k = %1$s THEN 1', 20) || ' WHEN flag THEN 2 WHEN k IS NULL THEN 3 '
        || arms('WHEN k = %1$s THEN 4')),
    ('two operands', arms('WHEN k = %1$s THEN 1', 20) || ' ' || arms('WHEN small = %1$s THEN 2')),
    ('OR of two operands', arms('WHEN k = %1$s THEN 1', 20) || ' WHEN k = 30 OR small = 25 THEN 2'),
    ('column as key', 'k ' || arms('WHEN %1$s THEN 1', 20) || ' WHEN id THEN 2 ' || arms('WHEN %1$s THEN 3')),
    ('computed results', 'k ' || arms('WHEN %1$s THEN id / (k - %1$s - 1)')),
    ('mixed results', 'k ' || arms('WHEN %1$s * 2 THEN label || %1$s WHEN %1$s * 2 + 1 THEN ''c%1$s''')),
    ('failing result', 'k ' || arms('WHEN %1$s THEN id / (k - 33)')),
    ('failing operand', arms('WHEN 100 / k = %1$s THEN 1')),
    ('guarded operand', 'WHEN k = 0 THEN 0 ' || arms('WHEN 100 / k = %1$s THEN %1$s')),
    ('subquery results', 'k ' || arms('WHEN %1$s THEN (SELECT u.k FROM t u WHERE u.id = t.id + %1$s)')),
    ('nested in results', 'k ' || arms('WHEN %1$s THEN CASE small ' || arms('WHEN %1$s THEN %1$s', 30) || ' END')),
    ('chain of ELSEs', arms('WHEN k = %1$s THEN %1$s ELSE CASE') || ' WHEN flag THEN 0 ' || arms('END')),
    ('ELSE of a simple CASE', 'small WHEN 1 THEN 0 ELSE CASE ' || arms('WHEN k = %1$s THEN %1$s') || ' END'),
    ('nested in operand', 'CASE small ' || arms('WHEN %1$s THEN 31 - %1$s', 30) || ' END '
        || arms('WHEN %1$s THEN id + %1$s'))
) v(name, body), compare('SELECT id, CASE ' || body || ' END FROM t') c;

-- Left alone
SELECT name, c.* FROM (VALUES
    ('few arms', 'k ' || arms('WHEN %1$s THEN %1$s', 7)),
    ('few computed arms', 'k ' || arms('WHEN %1$s THEN id + %1$s', 12)),
    ('inequality', arms('WHEN k < %1$s THEN %1$s')),
    ('NOT IN', arms('WHEN k NOT IN (%1$s, 50) THEN %1$s')),
    ('ALL', arms('WHEN k = ALL (ARRAY[%1$s, 3]) THEN %1$s')),
    ('subquery operand', arms('WHEN (SELECT k) = %1$s THEN %1$s'))
) v(name, body), compare('SELECT id, CASE ' || body || ' END FROM t') c;

-- Keys of several columns.  The lookups are those of each column's values, and that of the keys.
SELECT name, c.* FROM (VALUES
    ('two', arms('WHEN k = %1$s AND small = %1$s - 5 THEN %1$s')),
    ('either order', arms('WHEN k = %1$s AND small = %1$s + 5 THEN 1 WHEN %1$s - 5 = small AND k = %1$s THEN id')),
    ('three', arms('WHEN (k, label, id %% 2) = (%1$s, ''v%1$s'', 1) THEN %1$s')),
    ('list of rows', 'WHEN (k, small) IN (' || arms('(%1$s, %1$s %% 9),') || ' (0, -5)) THEN 1'),
    ('equal keys of two types', arms('WHEN k = %1$s %% 20 AND small = 99 THEN 0 WHEN k = %1$s::int8 %% 20 AND small = %1$s - 5 THEN %1$s')),
    ('wider keys', arms('WHEN k = %1$s + 4294967296 AND small = %1$s - 5 THEN 0 WHEN k = %1$s AND small = %1$s + 5 THEN %1$s')),
    ('numeric scales', arms('WHEN k::numeric = %1$s.0 AND small = 99 THEN 0 WHEN k::numeric = %1$s AND small = %1$s - 5 THEN %1$s')),
    ('first match wins', arms('WHEN k = %1$s / 3 AND small = %1$s / 3 - 5 THEN %1$s')),
    ('ended by a third column', arms('WHEN k = %1$s AND small = %1$s THEN 1') || ' WHEN k = 1 AND small = -4 OR k = 2 AND id = 2 THEN 2'),
    ('few keys', arms('WHEN k = %1$s AND small = %1$s - 5 THEN %1$s', 23)),
    ('one column twice', arms('WHEN k = %1$s AND k = 7 THEN %1$s')),
    ('inequality', arms('WHEN k = %1$s AND small < %1$s THEN %1$s')),
    ('guarded column', arms('WHEN id = %1$s AND 100 / (id - 50) = -2 THEN %1$s')),
    ('floats', arms('WHEN k = %1$s AND small::float4 = %1$s - 5 THEN %1$s')),
    ('too many combinations', arms('WHEN (id, k, id %% 501, id %% 502, id %% 503, id %% 504, id %% 505, id %% 506)'
        ' = (%1$s, %1$s, %1$s, %1$s, %1$s, %1$s, %1$s, %1$s) THEN %1$s', 240))
) v(name, body), compare('SELECT id, CASE ' || body || ' END FROM t') c;

-- What caseopt.explain() says
SELECT name, applied, detail FROM (VALUES
    ('one run', 'k ' || arms('WHEN %1$s THEN 1')),
    ('two runs', arms('WHEN k IN (%1$s, -%1$s) THEN 1') || ' WHEN flag THEN 2 ' || arms('WHEN small = %1$s THEN 3')),
    ('two columns', arms('WHEN k = %1$s AND small = %1$s %% 3 THEN 1')),
    ('few arms', 'k ' || arms('WHEN %1$s THEN 1', 3)),
    ('inequality', arms('WHEN k < %1$s THEN 1')),
    ('volatile', arms('WHEN random() = %1$s THEN 1')),
    ('few rows', 'k ' || arms('WHEN %1$s THEN 1') || ' END FROM t WHERE id = 1 --')
) v(name, body), caseopt.explain('SELECT CASE ' || body || ' END FROM t')
WHERE detail LIKE '%lookup%';

-- A volatile call is neither repeated nor dropped
CREATE TABLE calls (n int);
INSERT INTO calls VALUES (0);
CREATE FUNCTION tick() RETURNS int LANGUAGE sql AS 'UPDATE calls SET n = n + 1 RETURNING n % 53';
SELECT name, c.* FROM (VALUES
    ('argument', 'tick() ' || arms('WHEN %1$s THEN id + %1$s')),
    ('operand', arms('WHEN tick() = %1$s THEN %1$s')),
    ('results', 'k ' || arms('WHEN %1$s THEN tick() + %1$s')),
    ('between runs', arms('WHEN k = %1$s THEN 1', 20) || ' WHEN tick() > 40 THEN 2 ' || arms('WHEN k = %1$s THEN 3'))
) v(name, body), compare('SELECT CASE ' || body || ' END, tick() FROM t WHERE id <= 50') c;

-- Types of keys and of results.  Each value is made from a number, and so is each key.
CREATE TYPE mood AS ENUM ('m0', 'm1', 'm2', 'm3', 'm4');
CREATE TYPE pair AS (a int, b text);
CREATE TYPE cash_range AS RANGE (subtype = money);
CREATE DOMAIN positive AS int CHECK (VALUE >= 0);
CREATE FUNCTION compare_type(value text, key text) RETURNS TABLE (lookups text, as_stock bool, matches bigint)
LANGUAGE plpgsql AS $$
DECLARE
    query text := format('SELECT CASE v %s END AS c FROM typed',
                         arms('WHEN ' || key || ' THEN ' || key));
BEGIN
    EXECUTE format('CREATE TABLE typed AS SELECT %s AS v FROM t', format(value, 'k'));
    SELECT c.lookups, c.as_stock INTO lookups, as_stock FROM compare(query) c;
    EXECUTE format('SELECT count(c) FROM (%s) q', query) INTO matches;
    DROP TABLE typed;
    RETURN NEXT;
END $$;
SELECT name, c.* FROM (VALUES
    ('sparse bigint', '(%s - 20) * 1000000007::bigint', NULL),
    ('domain', '%s::positive', '%1$s'),
    ('oid', '(%s + 4294967200)::oid', NULL),
    ('"char"', '(%s - 30)::"char"', NULL),
    ('date', 'date ''1999-12-20'' + %s', NULL),
    ('timestamp', 'timestamp ''1999-12-31'' + %s * interval ''1 hour''', NULL),
    ('timestamptz', 'to_timestamp(%s)', NULL),
    ('enum', 'CASE %s %% 6 WHEN 0 THEN mood ''m0'' WHEN 1 THEN ''m1'' WHEN 2 THEN ''m4'' END', NULL),
    ('text of each length', 'left(''abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOP'', %s - 1)', NULL),
    ('text, one byte apart', 'overlay(repeat(''x'', 60) PLACING ''y'' FROM %s + 1)', NULL),
    ('compressed text', 'repeat(''long'', 1000) || %s::text', NULL),
    ('varchar', '%s::varchar(5)', NULL),
    ('char(n)', '%s::char(5)', '(%1$s::text || '' '')::bpchar'),
    ('blanks count in text', '%s::text', '%1$s::text || repeat('' '', %1$s %% 2)'),
    ('bytea', 'int4send(%s)', NULL),
    ('name and text', '%s::text::name', '%1$s::text'),
    ('numeric scales', '%s::numeric(6,2)', '%1$s.000'),
    ('numeric NaN', 'coalesce(nullif(%s, 3)::numeric, ''NaN'')', NULL),
    ('float4 and float8', '(%s / 10.0)::float4', '(%1$s / 10.0)::float8'),
    ('negative zero', '-(%s - 1)::float8', '(1 - %1$s)::float8'),
    ('interval', '%s * interval ''24 hours''', '%1$s * interval ''1 day'''),
    ('uuid', 'md5(%s::text)::uuid', NULL),
    ('jsonb', '(''{"a": '' || %s::text || ''}'')::jsonb', NULL),
    ('array', 'ARRAY[%s, NULL]', NULL),
    ('range', 'int4range(0, %s)', NULL),
    ('row', 'ROW(%s, ''x'')::pair', '''(%1$s,x)''::pair'),
    ('no hash', '%s::bit(8)', NULL),
    ('no hash for elements', 'ARRAY[%s::bit(8)]', NULL),
    ('no hash for bounds', 'cash_range(NULL, %s::money)', '''(,%1$s)''::cash_range'),
    ('no hash across types', 'date ''2000-01-01'' + %s', 'timestamp ''2000-01-01'' + %1$s * interval ''1 day''')
) v(name, value, key), compare_type(value, coalesce(key, replace(value, '%s', '%1$s'))) c;

-- Values that are stored out of line
CREATE TABLE wide (v text);
ALTER TABLE wide ALTER v SET STORAGE EXTERNAL;
INSERT INTO wide SELECT repeat('w', 3000 + i) FROM generate_series(1, 50) i;
SELECT * FROM compare('SELECT CASE v ' || arms('WHEN repeat(''w'', 3000 + %1$s) THEN %1$s') || ' END FROM wide');

-- Two collations make two runs, and none at all is the server's to report
CREATE TABLE collated AS SELECT label COLLATE "C" AS c, '' COLLATE "POSIX" AS posix FROM t;
SELECT name, c.* FROM (VALUES
    ('two', arms('WHEN c = ''v%1$s'' THEN 1', 20) || ' ' || arms('WHEN c = ''v%1$s'' COLLATE "POSIX" THEN 2')),
    ('none', arms('WHEN c || posix = ''v%1$s'' THEN 1'))
) v(name, body), compare('SELECT CASE ' || body || ' END FROM collated') c;

-- Places in a plan
SELECT '(CASE t.k ' || arms('WHEN %1$s THEN %1$s * 7 %% 11') || ' END)' AS long \gset
SELECT name, c.* FROM (VALUES
    ('WHERE', 'SELECT id FROM t WHERE %s = 3'),
    ('ORDER BY', 'SELECT id FROM t ORDER BY %s, id'),
    ('GROUP BY', 'SELECT %s, count(*) FROM t GROUP BY 1 ORDER BY 1'),
    ('aggregate', 'SELECT sum(%1$s), avg(%1$s), count(*) FILTER (WHERE %1$s > 4) FROM t'),
    ('HAVING', 'SELECT k FROM t GROUP BY k HAVING %s > count(*) - 5 ORDER BY 1'),
    ('window', 'SELECT sum(%s) OVER (ORDER BY id) FROM t'),
    ('above an index', 'SELECT %s FROM t WHERE id BETWEEN 1 AND 30 ORDER BY id'),
    ('hash join, outer', 'SELECT t.id FROM t JOIN (SELECT * FROM t LIMIT 20) u ON %s = u.small'),
    ('hash join, inner', 'SELECT u.id FROM t u JOIN (SELECT * FROM t LIMIT 20) t ON %s = u.small'),
    ('join filter', 'SELECT u.id FROM t LEFT JOIN t u ON u.id = t.id AND %s < u.small'),
    ('subquery', 'SELECT (SELECT %s FROM t WHERE t.id = u.id) FROM t u'),
    ('function in FROM', 'SELECT g FROM t, generate_series(9, %s) g'),
    ('UPDATE', 'UPDATE t SET small = %s RETURNING id, small'),
    ('RETURNING', 'DELETE FROM t RETURNING %s'),
    ('ON CONFLICT', 'INSERT INTO t SELECT id FROM t ON CONFLICT (id) DO UPDATE SET small = %1$s WHERE %1$s > 2 RETURNING small')
) v(name, query), compare(format(query, :'long')) c;

-- EXPLAIN does not show a CHECK OPTION, but the operand tells how often it is evaluated
CREATE FUNCTION noisy(k int) RETURNS int STABLE LANGUAGE plpgsql
    AS $$ BEGIN RAISE NOTICE 'evaluated for %', k; RETURN k; END $$;
SELECT 'CASE ' || arms('WHEN noisy(k) = %1$s THEN true', 300) || ' END' AS listed \gset
CREATE VIEW checked AS SELECT id, k FROM t WHERE :listed WITH CHECK OPTION;
BEGIN;
INSERT INTO checked VALUES (-1, 300), (-2, 301);
ROLLBACK;

-- One row repays only a very long CASE, unless case_min_rows forces the lookup
SELECT lookups('SELECT ' || :'long' || ' FROM t WHERE id = 7') AS short,
       lookups('SELECT CASE k ' || arms('WHEN %1$s THEN 1', 300) || ' END FROM t WHERE id = 7') AS long;
SET caseopt.case_min_rows = 0;
SELECT * FROM compare('SELECT ' || :'long' || ' FROM t WHERE id = 7');

-- PL/pgSQL evaluates a simple expression without the executor, here from within itself
SELECT 'BEGIN RETURN CASE ' || arms('WHEN noisy(n) = %1$s THEN steps(n - 10) + %1$s') || ' ELSE 0 END; END' AS body \gset
CREATE FUNCTION steps(n int) RETURNS int LANGUAGE plpgsql AS :'body';
SELECT steps(40);
RESET caseopt.case_min_rows;

-- An index on the expression is still matched, so the plan has no CASE to evaluate
BEGIN;
CREATE INDEX by_rank ON t (:long);
SET LOCAL enable_seqscan = off;
SELECT * FROM compare('SELECT id FROM t WHERE ' || :'long' || ' = 3');
ROLLBACK;

-- Parallel workers get the keys and results with the plan
BEGIN;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
SELECT 'SELECT max(CASE label ' || arms('WHEN ''v%1$s'' THEN ''r%1$s''') || ' END) FROM t' AS q \gset
EXPLAIN (COSTS OFF) :q;
SELECT lookups(:'q');
:q;
ROLLBACK;

-- A cached plan runs again, and follows the setting
SET plan_cache_mode = force_generic_plan;
SELECT 'PREPARE cached(int) AS SELECT sum(CASE k ' || arms('WHEN %1$s THEN $1 + %1$s') || ' END) FROM t' AS q \gset
:q;
EXECUTE cached(0);
EXECUTE cached(1);
SELECT lookups('EXECUTE cached(1)');
SET caseopt.enable_case_lookup = off;
SELECT lookups('EXECUTE cached(1)');
RESET caseopt.enable_case_lookup;

-- It also outlives a change in how its keys hash
CREATE TABLE pairs AS SELECT ROW(k, 'x')::pair AS p FROM t;
SELECT 'PREPARE by_pair AS SELECT count(CASE p ' || arms('WHEN ''(%1$s,x)''::pair THEN 1') || ' END) FROM pairs' AS q \gset
:q;
EXECUTE by_pair;
ALTER TYPE pair ADD ATTRIBUTE c int;
EXECUTE by_pair;
SELECT lookups('EXECUTE by_pair');
RESET plan_cache_mode;

-- Keys that are parameters are constants in a custom plan, so the plan cache keeps making those
SELECT 'PREPARE by_parameter AS SELECT count(CASE k ' || arms('WHEN $%1$s THEN 1') || ' END) FROM t' AS q,
       'EXECUTE by_parameter(' || arms('%1$s,', 39) || ' 40)' AS execute \gset
:q;
SELECT DISTINCT lookups(:'execute') FROM generate_series(1, 10);

-- The result keeps its typmod and collation
SELECT 'SELECT CASE k ' || arms('WHEN %1$s THEN %1$s::numeric(6,2)') || ' ELSE 0::numeric(6,2) END AS n, CASE k '
    || arms('WHEN %1$s THEN ''%1$s'' COLLATE "POSIX"') || ' END AS s FROM t' AS q \gset
SET caseopt.keep_typmod = off;
CREATE TABLE made AS :q;
RESET caseopt.keep_typmod;
SELECT lookups(:'q'), format_type(atttypid, atttypmod), attcollation::regcollation
FROM pg_attribute WHERE attrelid = 'made'::regclass AND attnum > 0 ORDER BY attnum;

-- The right to call the equality function is checked, even if no row is read
BEGIN;
CREATE ROLE regress_lookup;
GRANT USAGE ON SCHEMA case_lookup TO regress_lookup;
GRANT SELECT ON t TO regress_lookup;
REVOKE EXECUTE ON FUNCTION int48eq FROM PUBLIC;
SELECT 'SELECT CASE k ' || arms('WHEN %1$s THEN 1') || ' WHEN 5000000000 THEN 2 END FROM t' AS q \gset
SELECT lookups(:'q');
SET LOCAL ROLE regress_lookup;
SELECT outcome(:'q' || ' LIMIT 0', true);
SELECT * FROM compare('SELECT ' || :'long' || ' FROM t');
ROLLBACK;

-- SQL cannot hand the functions a table
SELECT caseopt.case_match('40 keys', 1);
SELECT caseopt.case_match(NULL, 1), caseopt.case_before(NULL, 1), caseopt.case_result(NULL, 1);

-- A very long CASE
SELECT 'SELECT sum(CASE id * 33 ' || arms('WHEN %1$s THEN id - %1$s', 20000) || ' END) FROM t' AS q \gset
:q;
SELECT sum(id - id * 33) FROM t;

SET client_min_messages = warning;
DROP SCHEMA case_lookup CASCADE;
