-- Custom Scan (CaseScan): where it is used, what it shows, and what it may not change.
CREATE SCHEMA case_scan;
SET search_path = case_scan, shared;
SET caseopt.case_min_rows = 0;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

CREATE FUNCTION analyzed(query text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT regexp_replace(line, '(rows=\d+)\.00', '\1')
  FROM plan_lines(query, 'ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF, BUFFERS OFF') line $$;
CREATE FUNCTION compare(query text, OUT used bool, OUT same_rows bool) LANGUAGE sql AS $$
  SELECT EXISTS (SELECT FROM plan_lines(query) line WHERE line LIKE '%(CaseScan)%'),
         value_is_stock('caseopt.enable_case_node', format('SELECT md5(string_agg(q::text, '' '')) FROM (%s OFFSET 0) q', query)) $$;
CREATE FUNCTION why(query text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT detail FROM caseopt.explain(query) WHERE kind = 'case' AND detail NOT LIKE 'no hash lookup%' $$;

CREATE TABLE item AS SELECT id, nullif(id % 10, 9) AS qty, (id / 4.0)::numeric(8,2) AS price FROM generate_series(1, 2000) id;
ANALYZE item;

EXPLAIN (VERBOSE, COSTS OFF)
SELECT id, md5(CASE WHEN qty < 3 THEN 'few' ELSE 'many' END || '!'), 1 AS one FROM item WHERE price > 5;

-- Rows by arm, for the rows that pass the filter.  The second CASE never gets past its first arm.
SELECT analyzed($$ SELECT CASE WHEN qty < 3 THEN 1 WHEN qty < 8 THEN coalesce(nullif(qty, 5), 0) END,
  CASE WHEN id > 0 THEN 1 WHEN qty > 0 THEN 2 END FROM item WHERE id <= 1000 $$);
-- Rows that were read ahead do not count.
SELECT analyzed('SELECT CASE WHEN qty < 3 THEN 1 END FROM item LIMIT 5');
-- Only the rows that reach an arm without a kernel are interpreted.
SELECT line FROM analyzed($$ SELECT CASE WHEN qty = 1 THEN id::text ELSE '' END FROM item $$) line WHERE line ~ 'Interpreted';
SELECT jsonb_pretty(line::jsonb #> '{0,Plan,Cases}')
FROM plan_lines($$ SELECT CASE qty WHEN 1 THEN 9 WHEN 2 THEN 8 WHEN 3 THEN 7 WHEN 4 THEN 6 WHEN 5 THEN 5 WHEN 6 THEN 4 END
  FROM item $$, 'ANALYZE, FORMAT JSON') line;

-- Every way that a value can lie in a tuple: after nulls and padding, toasted, dropped and missing.
CREATE TABLE layout (a bool, b int8, c text, d int2, gone int4, e float8, f name, g "char", h text, i uuid, j int4, k interval);
ALTER TABLE layout ALTER h SET STORAGE EXTERNAL;
INSERT INTO layout
SELECT nullif(n % 3, 2)::bool, nullif(n % 5, 0), CASE WHEN n % 7 > 0 THEN repeat('x', n % 140 + (n % 97 = 0)::int * 9000) END,
       nullif(n % 11, 0), n, nullif(n % 13, 0), nullif('n' || n % 4, 'n0'), chr(97 + n % 26)::"char",
       repeat('y', n % 5 + (n % 89 = 0)::int * 3000), CASE WHEN n % 2 = 0 THEN md5(n::text)::uuid END, n, n * interval '1 hour'
FROM generate_series(1, 1500) n;
ALTER TABLE layout DROP gone, ADD l text DEFAULT 'old', ADD m int2;
UPDATE layout SET l = nullif('new' || j % 2, 'new0'), m = 1 WHERE j % 17 = 0;
DELETE FROM layout WHERE j BETWEEN 400 AND 700;
SELECT * FROM compare('SELECT *, CASE WHEN c = h THEN l WHEN a THEN f::text ELSE h END FROM layout');
SELECT * FROM compare('SELECT k, m, coalesce(l, c) FROM layout WHERE b > 2 AND a');
-- Runs of one length, past 64 and 128 attributes, with nulls in some rows, in all or in none.  Old rows lack the last ones.
SELECT format('CREATE TABLE runs AS SELECT n, %s FROM generate_series(1, 300) n', string_agg(format('CASE WHEN %s THEN %s END AS c%s',
  (ARRAY['true', 'n % 3 > 0', 'n > 200', 'false', 'n % 7 <> ' || k % 7, 'n < 100 OR n % 2 = 0', 'n < 150'])[1 + k * k / 3 % 7],
  (ARRAY['n::int2', 'n::text', 'n::int8', 'n % 2 = 0', 'n', $$timetz '1:00Z' + n * interval '1 s'$$, $$repeat('x', n % 135)$$])[1 + k / 3 % 7], k), ', '))
FROM generate_series(1, 128) k \gset
:format;
ALTER TABLE runs ADD late int2 DEFAULT 7, ADD later int2;
UPDATE runs SET late = nullif(n % 4, 0), later = n WHERE n % 5 = 0;
SELECT bool_and(used AND same_rows) FROM generate_series(1, 128) k,
  compare(format('SELECT c%s, coalesce(later, late) FROM runs WHERE c%s IS NOT NULL OR n %% 9 = 0', k, 1 + k * 5 % 128));
CREATE TEMP TABLE wide AS SELECT id, repeat(md5(id::text), 60) AS pad FROM generate_series(1, 600) id;
SELECT * FROM compare('SELECT CASE WHEN id % 2 = 0 THEN pad END FROM wide');

-- A row that is not fetched raises nothing, and the first error is stock's, also within a row.
SELECT CASE WHEN qty < 5 THEN 10 / (id - 4) END FROM item LIMIT 3;
SELECT CASE WHEN id = 7 THEN id * 2147483647 WHEN id = 8 THEN id / (qty - 8) END FROM item;
SELECT CASE WHEN id = 9 THEN id * 2147483647 END FROM item WHERE id / (id - 8) < 100;
SELECT (id::text || 'x')::int, CASE WHEN id = 1 THEN id / (qty - 1) END FROM item;
-- Some leakproof functions raise too.
CREATE TABLE disc AS SELECT circle '0,0,1' * point(size, 0) AS c, lseg(point(-size, 0), point(size, 0)) AS l
FROM unnest('{1,1,1e308}'::float8[]) size;
SELECT CASE WHEN c > '0,0,2' THEN 1 END, CASE WHEN l < '0,0,9,9' THEN 1 END FROM disc LIMIT 2;
-- Others raise only without a collation, or for a pattern that ends in its escape.
CREATE TABLE word (n int, a text COLLATE "C", b text COLLATE "POSIX");
INSERT INTO word VALUES (1, 'ab', 'b'), (2, 'ab', 'b'), (3, 'ab', 'b');
SELECT CASE WHEN n = 3 THEN a < b END AS less, CASE WHEN n = 3 THEN starts_with(a, b) END AS starts,
  CASE WHEN n = 3 THEN a LIKE 'a\' END AS matches FROM word LIMIT 2;
-- An expression without columns is evaluated only if a row gets to it.
SELECT * FROM compare('SELECT CASE WHEN id < 0 THEN 1 / (SELECT 0) WHEN qty > (SELECT 4) THEN 1 END FROM item');
SELECT * FROM compare($$ SELECT CASE WHEN id = 3 THEN 1 / (SELECT 0) END FROM item WHERE id::text <> '3' $$);
-- Each rescan has its own parameter.
SELECT * FROM compare($$ SELECT * FROM generate_series(1, 3) n,
  LATERAL (SELECT CASE WHEN qty < n * 2 THEN id END FROM item LIMIT n * 600) s $$);

-- A cursor that cannot go backward gets the node, and WHERE CURRENT OF finds its row.
BEGIN;
EXPLAIN (COSTS OFF) DECLARE c NO SCROLL CURSOR FOR SELECT id, CASE WHEN qty < 3 THEN 1 END FROM item;
DECLARE c NO SCROLL CURSOR FOR SELECT id, CASE WHEN qty < 3 THEN 1 END FROM item;
MOVE 700 IN c;
DELETE FROM item WHERE CURRENT OF c RETURNING id;
EXPLAIN (COSTS OFF) DECLARE d CURSOR FOR SELECT id, CASE WHEN qty < 3 THEN 1 END FROM item;
-- SET TimeZone between two fetches would change this one's rows, so it has nothing for kernels to do.
SET LOCAL caseopt.case_min_rows = 1;
EXPLAIN (COSTS OFF) DECLARE e NO SCROLL CURSOR FOR SELECT CASE WHEN qty < extract(hour FROM now()) THEN 1 END FROM item;
ROLLBACK;

-- INSERT takes its rows from the node, even from the same table.
BEGIN;
EXPLAIN (COSTS OFF) INSERT INTO layout (j) SELECT CASE WHEN a THEN -j END FROM layout;
INSERT INTO layout (j) SELECT CASE WHEN a THEN -j END FROM layout;
SELECT count(*), sum(j) FILTER (WHERE j < 0) = -sum(j) FILTER (WHERE a) AS copied FROM layout;
ROLLBACK;

-- A kernel keeps the EXECUTE check of the function that it stands in for.
BEGIN;
CREATE ROLE regress_case_scan;
GRANT USAGE ON SCHEMA case_scan TO regress_case_scan;
GRANT SELECT ON item TO regress_case_scan;
REVOKE EXECUTE ON FUNCTION int4mul FROM PUBLIC;
SET ROLE regress_case_scan;
SELECT CASE WHEN qty < 0 THEN id * qty END FROM item;
ROLLBACK;

-- Nesting beyond the kernels' depth is interpreted.
SELECT * FROM compare('SELECT ' || repeat('CASE WHEN qty > 1 THEN ', 300) || 'id' || repeat(' END', 300) || ' FROM item');

SELECT why('SELECT CASE WHEN qty < 3 THEN 1 WHEN qty < 5 THEN 2 END FROM item');
SELECT why('SELECT CASE WHEN qty < 3 THEN random() END FROM item');
SELECT why('SELECT CASE WHEN qty < 3 THEN (SELECT n FROM generate_series(1, id) n LIMIT 1) END FROM item');
SELECT why('SELECT ctid, CASE WHEN qty < 3 THEN 1 END FROM item');
SELECT why('SELECT CASE WHEN qty < 3 THEN 1 END FROM item FOR UPDATE');
SELECT why('SELECT CASE WHEN n < 3 THEN 1 END FROM generate_series(1, 9) n');
SELECT why(format('SELECT CASE %s END FROM item', string_agg(format('WHEN id < %s THEN qty', n), ' ')))
FROM generate_series(1, 2100) n;
SET caseopt.case_min_rows = 1000;
SELECT why('SELECT CASE WHEN qty < 3 THEN 1 END FROM item LIMIT 10');
SELECT why($$ SELECT CASE WHEN id::text ~ '7' THEN 1 END FROM item $$);
SELECT * FROM compare('SELECT CASE WHEN qty < 3 THEN 1 END FROM item');
SET caseopt.enable_case_node = off;
EXPLAIN (COSTS OFF) SELECT CASE WHEN qty < 3 THEN 1 END FROM item;

SET client_min_messages = warning;
DROP SCHEMA case_scan CASCADE;
