-- Custom Scan (CaseAgg): its plans, its memory, and what it may not change.
CREATE SCHEMA case_agg;
SET search_path = case_agg, shared;
SET caseopt.case_min_rows = 0;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

CREATE FUNCTION node_of(query text) RETURNS jsonb LANGUAGE sql AS $$
  SELECT jsonb_path_query_first(line::jsonb, 'strict $.** ? (@."Custom Plan Provider" == "CaseAgg")')
  FROM plan_lines(query, 'ANALYZE, VERBOSE, FORMAT JSON') line $$;
CREATE FUNCTION compare(query text, OUT used bool, OUT same_rows bool) LANGUAGE sql AS $$
  SELECT node_of(query) IS NOT NULL, value_is_stock('caseopt.enable_case_node',
    format('SELECT md5(string_agg(q::text, '' '' ORDER BY q::text COLLATE "C")) FROM (%s) q', query)) $$;
CREATE FUNCTION why(query text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT detail FROM caseopt.explain(query) WHERE kind = 'case' AND detail NOT LIKE 'no hash lookup%' $$;

CREATE TABLE sale (id int PRIMARY KEY, shop int, month int, qty int, price numeric(12,2), weight float8, note text);
INSERT INTO sale SELECT i, i % 7, 1 + i % 12, nullif(i % 10, 9), i * 7919 % 100000 / 100.0, sqrt(i),
  CASE WHEN i % 500 = 0 THEN repeat('long', 2000) ELSE 'note ' || i % 3 END FROM generate_series(1, 12000) i;
CREATE TABLE shop AS SELECT i AS shop, (ARRAY['mall', 'street'])[1 + i % 2] AS kind FROM generate_series(0, 6) i;
CREATE TABLE part (id int, month int, qty int, weight float8) PARTITION BY RANGE (month);
CREATE TABLE part_1 PARTITION OF part FOR VALUES FROM (1) TO (7);
CREATE TABLE part_2 (weight float8, qty int, month int, id int);
ALTER TABLE part ATTACH PARTITION part_2 DEFAULT;
INSERT INTO part SELECT id, month, qty, weight FROM sale;
ANALYZE sale, shop, part;

EXPLAIN (VERBOSE, COSTS OFF)
SELECT CASE WHEN qty < 5 THEN 'few' END, avg(price) FILTER (WHERE month = 1) FROM sale WHERE shop > 1 GROUP BY 1 HAVING count(*) > 9;
SELECT CASE WHEN qty < 5 THEN 'few' END, avg(price) FILTER (WHERE month = 1) FROM sale WHERE shop > 1 GROUP BY 1 HAVING count(*) > 9
ORDER BY 1;
-- It needs no CASE.
EXPLAIN (COSTS OFF) SELECT coalesce(qty, 0), sum(coalesce(price, 0)) FROM sale GROUP BY 1;

-- The first sum prints with the scale of ELSE alone, and a group without values has none.
SELECT month, sum(CASE WHEN month = 1 THEN price ELSE 0 END), sum(CASE WHEN month = 1 THEN price END),
  count(*) FILTER (WHERE month = 1) FROM sale WHERE month < 3 GROUP BY 1 ORDER BY 1;
SELECT sum(CASE WHEN qty > 1 THEN price ELSE 0 END), count(*) FILTER (WHERE qty > 1) FROM sale WHERE month > 12;
-- Sums beyond a word, sums and averages that share a state, toasted keys, and a column that depends on the key.
SELECT * FROM compare($$ SELECT shop, sum(x), avg(x), avg(-x), sum(x * 1.5), avg(y), sum(y)
  FROM (SELECT shop, CASE WHEN qty > 2 THEN 9223372036854775807 - id END x,
          CASE WHEN id < 9000 THEN 280000000000000000 WHEN qty > 5 THEN price ELSE 1e-9 END y FROM sale) s GROUP BY 1 $$);
SELECT * FROM compare('SELECT note, max(CASE WHEN qty > 2 THEN note END) FROM sale GROUP BY 1');
SELECT * FROM compare('SELECT id, note, count(*) FILTER (WHERE qty > 2) FROM sale GROUP BY id');

-- One node reads the pages of all partitions, in order, so a sum of floats is stock's.
EXPLAIN (COSTS OFF) SELECT CASE WHEN qty < 5 THEN 1 END, sum(id) FROM part GROUP BY 1;
SELECT * FROM compare('SELECT CASE WHEN qty < 5 THEN 1 END, sum(id) FROM part GROUP BY 1');
EXPLAIN (COSTS OFF) SELECT sum(weight) FILTER (WHERE qty < 5) FROM part;
SELECT * FROM compare('SELECT sum(weight) FILTER (WHERE qty < 5) FROM part');
SELECT * FROM compare('SELECT count(*) FILTER (WHERE qty < (SELECT 5)) FROM part WHERE month = (SELECT 8)');
SELECT * FROM compare('SELECT count(*) FILTER (WHERE qty < 5) FROM part WHERE month = (SELECT 1) AND month = (SELECT 8)');
-- The Append and each scan show the rows that passed the filter.
SELECT plan -> 'Node Type' AS node, (plan -> 'Actual Rows')::int AS rows, plan -> 'Rows Removed by Filter' AS removed
FROM jsonb_path_query(node_of('SELECT count(*) FILTER (WHERE qty < 5) FROM part WHERE id <= 1200'),
  'strict $.** ? (exists (@."Node Type"))') plan;
-- Other scans, and those with another filter, are read by the row.
CREATE INDEX ON part_1 (id);
EXPLAIN (VERBOSE, COSTS OFF) SELECT CASE WHEN qty < 5 THEN 1 END, sum(weight) FROM part WHERE id < 100 GROUP BY 1;
SELECT * FROM compare('SELECT CASE WHEN qty < 5 THEN 1 END, sum(weight) FROM part WHERE id < 100 GROUP BY 1');
DROP INDEX part_1_id_idx;
CREATE VIEW both_parts AS SELECT id, qty, month FROM part_1 UNION ALL SELECT id, month, qty FROM part_2;
SELECT * FROM compare('SELECT sum(id) FILTER (WHERE qty < 5) FROM both_parts WHERE month > 2');
SELECT * FROM compare($$ SELECT sum(id) FILTER (WHERE qty < 5) FROM
  (SELECT id, qty FROM part_1 WHERE month > 2 UNION ALL SELECT id, qty FROM part_2 WHERE weight < 50) s $$);
-- The inputs compute different things, or return one column twice.
SELECT * FROM compare($$ SELECT x, sum(id) FILTER (WHERE qty < 5) FROM
  (SELECT id, qty, month AS x FROM part_1 UNION ALL SELECT id, qty, 0 FROM part_2 UNION ALL SELECT id, qty, qty FROM sale) s
  WHERE id > 9 GROUP BY 1 $$);

-- Above a join, with the key taken out of the join's target list.
SELECT * FROM compare($$ SELECT CASE WHEN kind = 'mall' THEN month END, sum(qty * price) FROM sale JOIN shop USING (shop) GROUP BY 1 $$);
-- The scan that probes the hash table is read by the page, for the columns that the join uses.
BEGIN;
SET LOCAL caseopt.enable_batch_join = off;
SET LOCAL enable_mergejoin = off;
SET LOCAL enable_nestloop = off;
EXPLAIN (COSTS OFF) SELECT sum(price) FILTER (WHERE kind = 'mall') FROM sale JOIN shop USING (shop) WHERE month > 2;
SELECT c.* FROM unnest('{JOIN,LEFT JOIN,RIGHT JOIN,FULL JOIN}'::text[]) j, compare(format($$
  SELECT note, sum(price) FILTER (WHERE kind = 'mall'), count(kind) FROM sale %s shop ON shop.shop = sale.month AND qty > shop.shop
  WHERE coalesce(weight, 99) > coalesce(shop.shop, 9) GROUP BY 1 $$, j)) c;
SET LOCAL work_mem = '64kB';
SELECT * FROM compare('SELECT sum(a.weight) FILTER (WHERE b.qty > 2), max(a.note) FROM sale a JOIN sale b ON a.id + 1 = b.id');
ROLLBACK;
-- Rescans, with a parameter in the arms, in the filter and in a subquery of the Aggregate.
SELECT * FROM compare($$ SELECT m, (SELECT sum(CASE WHEN month = m THEN qty ELSE (SELECT m + 1) END) FROM part WHERE qty > m),
  (SELECT count(*) FROM (SELECT FROM sale GROUP BY shop HAVING count(*) FILTER (WHERE month = m) > 142) s) FROM generate_series(1, 4) m $$);
-- A parameter that only the aggregates use still has the nodes below the Aggregate start again.
SELECT * FROM compare($$ SELECT m, s.* FROM generate_series(1, 3) m,
  LATERAL (SELECT qty, count(*) FILTER (WHERE month = m) FROM part GROUP BY 1) s $$);

-- Where the planner sorts because it expects too many groups, only the groups are sorted.
SET work_mem = '64kB';
EXPLAIN (COSTS OFF) SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(price) FROM sale GROUP BY 1 ORDER BY 1;
SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(price) FROM sale GROUP BY 1 ORDER BY 1;
SELECT why($$ SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(weight) FILTER (WHERE qty > 1) FROM sale GROUP BY 1 ORDER BY 1 $$)
ORDER BY 1;
-- A Sort that keeps its rows for a nested loop starts again for a parameter that only the aggregates use.
SET enable_material = off;
SELECT * FROM compare($$ SELECT m, (SELECT sum(total) FROM (VALUES (1), (2)) v LEFT JOIN (
  SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(price) FILTER (WHERE month = m) AS total
  FROM sale GROUP BY 1 ORDER BY 1) s ON true) FROM generate_series(1, 3) m $$);
RESET enable_material;

-- The rows of groups that do not fit wait on disk.  Floats still add up in row order.
SET enable_sort = off;
SET caseopt.enable_order = off;
SET hash_mem_multiplier = 1;
SET work_mem = '256kB';
SELECT (node -> 'Flushes')::int > 0 AS flushed, (node -> 'Disk Usage')::int > 0 AS on_disk,
  (node -> 'Peak Memory Usage')::int <= 256 AS within_memory
FROM node_of('SELECT id / 4, note, sum(price) FILTER (WHERE qty > 2) FROM sale GROUP BY 1, 2') node;
SET work_mem = '64kB';
SELECT * FROM compare('SELECT id / 4, note, avg(price) FILTER (WHERE qty > 2) FROM sale GROUP BY 1, 2');
SELECT * FROM compare('SELECT id % 1501, sum(CASE WHEN qty > 2 THEN weight * 1e9 ELSE 0.1 END), avg(weight) FROM sale GROUP BY 1');
-- Numerics beyond a word, toasted values, and the arguments of aggregates without a kernel come back whole.
SELECT * FROM compare($$ SELECT id % 1501, sum(price * 1e30), max(note), stddev(price), corr(weight, qty) FROM sale GROUP BY 1 $$);
-- Such groups are made again for a rescan, and a reader may stop among them.
SET enable_material = off;
SELECT * FROM compare($$ SELECT count(*), sum(n) FROM (VALUES (1), (2)) v LEFT JOIN
  (SELECT count(*) AS n FROM sale GROUP BY id % 1501) s ON true $$);
SELECT EXISTS (SELECT FROM sale GROUP BY id % 1501 HAVING count(*) > 1 AND min(id) > 1400);
RESET work_mem;
-- Groups that fit are returned again, as by a HashAggregate: the sequence is called for one scan.
CREATE SEQUENCE calls;
CREATE VIEW rescanned AS SELECT count(n) FROM (VALUES (1), (2)) v LEFT JOIN
  (SELECT count(*) AS n FROM sale WHERE nextval('calls') > 0 GROUP BY shop) s ON true;
SELECT node_of('TABLE rescanned') #> '{Plans,0,Plans,1,Actual Loops}' AS loops;
SELECT currval('calls');
RESET enable_material;
RESET enable_sort;
RESET caseopt.enable_order;

-- Where the order of the groups can show, an Aggregate above puts them into stock's.
EXPLAIN (COSTS OFF) SELECT month, count(*) FROM sale GROUP BY 1 LIMIT 3;
SELECT * FROM compare('SELECT month, count(*) FROM sale GROUP BY 1 LIMIT 3');
SELECT * FROM compare($$ SELECT string_agg(month::text, ',') FROM (SELECT month FROM sale GROUP BY 1 OFFSET 0) s $$);
-- Stock's table is full at some counts of groups, and grows only if another row follows.
CREATE TABLE filling AS SELECT i AS id, i % 3 AS three, i % 7 AS seven, i % 14 AS fourteen, least(i % 3, 1) + i / 900 AS new_at_end
FROM generate_series(1, 900) i;
ANALYZE filling;
SELECT key, c.* FROM unnest('{three, seven, fourteen, new_at_end}'::text[]) key, compare(format(
  $$ SELECT string_agg(s::text, ',') FROM (SELECT %I, count(*) FROM filling GROUP BY 1 OFFSET 0) s $$, key)) c;
SELECT * FROM compare($$ SELECT string_agg(s::text, ',') FROM (SELECT seven, count(*), avg(id), sum(id::numeric), max(id)
  FROM filling GROUP BY ROLLUP (1) OFFSET 0) s $$);
-- It also decides which error an aggregate meets first.
SELECT term, plan_has(format('SELECT sum(%s) FROM (SELECT DISTINCT month FROM sale) s', term), '"Hashed".*CaseAgg')
FROM unnest('{month, 1 / (month - 2) + month * 999999999}'::text[]) term;
SELECT plan_has($$ SELECT month, nextval('calls') FROM sale GROUP BY 1 $$, '"Hashed".*CaseAgg');

-- SELECT DISTINCT, and aggregates with DISTINCT.
SELECT * FROM compare('SELECT DISTINCT shop, qty FROM sale');
EXPLAIN (COSTS OFF) SELECT count(DISTINCT shop), count(DISTINCT note), sum(price) FROM sale;
SELECT * FROM compare('SELECT count(DISTINCT shop), count(DISTINCT note), count(DISTINCT weight), sum(price) FROM sale');
SELECT * FROM compare($$ SELECT shop, count(DISTINCT qty) FILTER (WHERE month > 3), sum(DISTINCT price), avg(DISTINCT qty),
  count(DISTINCT CASE WHEN qty > 4 THEN 1.0 ELSE 1.00 END) FROM sale GROUP BY 1 $$);
SET work_mem = '64kB';
SELECT (node_of('SELECT count(DISTINCT id / 2) FROM sale') -> 'Disk Usage')::int > 0 AS on_disk;
SELECT * FROM compare('SELECT count(DISTINCT id / 2), sum(DISTINCT price) FROM sale');
SELECT * FROM compare('SELECT id % 701, count(DISTINCT price), count(DISTINCT note) FROM sale GROUP BY 1');
RESET work_mem;
-- Which of 1.0 and 1.00 is added would depend on the sort.
SELECT plan_has('SELECT sum(DISTINCT CASE WHEN qty > 4 THEN 1.0 ELSE 1.00 END) FROM sale', 'CaseAgg');

-- Grouping sets are made from the finest groups.
EXPLAIN (COSTS OFF) SELECT shop, month, avg(price) FROM sale GROUP BY ROLLUP (1, 2);
SELECT c.* FROM unnest('{"ROLLUP (1, 2)", "CUBE (1, 2)", "GROUPING SETS (1, 2, ())"}'::text[]) sets, compare(
  'SELECT month, qty, grouping(qty, month), avg(price), stddev(id), min(note) FROM sale GROUP BY ' || sets || ' HAVING count(*) > 9') c;
SELECT * FROM compare('SELECT shop, count(*), sum(price) FROM sale WHERE month > 12 GROUP BY ROLLUP (1)');
SET work_mem = '64kB';
SELECT * FROM compare('SELECT qty, id % 701, grouping(qty), sum(price) FROM sale GROUP BY CUBE (1, 2) ORDER BY 1, 2');
RESET work_mem;
SELECT why('SELECT sum(weight) FILTER (WHERE qty < 5) FROM sale GROUP BY ROLLUP (shop)');
SELECT why('SELECT count(DISTINCT id) FILTER (WHERE qty < 5) FROM sale GROUP BY GROUPING SETS ((), ())');

-- Aggregates without a kernel go through their own functions.
CREATE FUNCTION stop_at(total int, n int, last int) RETURNS int STRICT IMMUTABLE LANGUAGE sql
  RETURN CASE WHEN n < last THEN total + n END;
CREATE AGGREGATE sum_below(int, int) (sfunc = stop_at, stype = int, initcond = '0');
CREATE AGGREGATE joined(anycompatiblearray) (sfunc = array_cat, stype = anycompatiblearray);
CREATE AGGREGATE appended(int) (sfunc = array_append, stype = int[], initcond = '{}');
SELECT * FROM compare($$ SELECT shop, sum(qty), avg(weight), stddev(weight), avg(qty * interval '1 h'), bit_or(qty),
  string_agg(note, ',') FILTER (WHERE id < 99), array_agg(qty), json_object_agg(id, qty), sum_below(qty, shop + 5),
  joined(ARRAY[id]) FILTER (WHERE id < 99), appended(qty) FROM sale GROUP BY 1 $$);
SELECT * FROM compare('SELECT sum_below(qty, 5), appended(qty), array_agg(id), regr_count(id, qty) FROM sale WHERE month > 12');
-- Their errors keep their turn.
SELECT sum_below(CASE WHEN id > 1 THEN 2147483640 END, 2147483647), sum(id / (id - 4)) FROM sale;
SELECT sum_below(CASE WHEN id > 3 THEN 2147483640 END, 2147483647), sum(id / (id - 4)) FROM sale;
SELECT sum_below(CASE WHEN id > 3 THEN 2147483640 END, 2147483647), sum(CASE WHEN id < 9 THEN 1e308::float8 END) FROM sale;
SELECT sum(CASE WHEN id > 8 THEN 1e308::float8 END), sum_below(CASE WHEN id > 3 THEN 2147483640 END, 2147483647) FROM sale;
-- The privilege to call an aggregate is checked.
CREATE ROLE regress_case_agg;
GRANT USAGE ON SCHEMA case_agg TO regress_case_agg;
GRANT SELECT ON sale TO regress_case_agg;
REVOKE EXECUTE ON FUNCTION sum_below FROM PUBLIC;
SET ROLE regress_case_agg;
SELECT sum_below(qty, 5) FROM sale;
RESET ROLE;
DROP OWNED BY regress_case_agg;
DROP ROLE regress_case_agg;

-- The first error is stock's: by row, then by aggregate; a FILTER guards its argument.
SELECT sum(CASE WHEN id = 8 THEN id * 2147483647 END), sum(CASE WHEN id = 7 THEN id / (id - 7) END) FROM sale;
SELECT sum(CASE WHEN id = 7 THEN id * 2147483647 END), sum(CASE WHEN id = 7 THEN id / (id - 7) END) FROM sale;
SELECT sum(CASE WHEN id < 3 THEN 1e308::float8 END), sum(CASE WHEN id = 7 THEN id / (id - 7) END) FROM sale;
SELECT sum(CASE WHEN id < 3 THEN 1e308::float8 END), sum(CASE WHEN id = 2 THEN id / (id - 2) END) FROM sale;
SELECT sum(90 / qty) FILTER (WHERE qty > 0 AND id::text <> '') FROM sale;
SELECT sum(CASE WHEN id = 7 THEN id * 2147483647 END) FROM (SELECT id FROM sale WHERE id / (id - 8) < 9 LIMIT 99999) s;

-- In parallel, the workers' counts reach EXPLAIN.
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SET LOCAL parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT avg(CASE WHEN qty < 5 THEN price END) FROM sale;
SELECT node #> '{Cases,0,Arm Rows}' AS arm, node #> '{Cases,0,Else Rows}' AS otherwise
FROM node_of('SELECT avg(CASE WHEN qty < 5 THEN price END) FROM sale') node;
SELECT * FROM compare('SELECT shop, avg(CASE WHEN qty < 5 THEN price END), avg(id::bigint) FROM sale GROUP BY 1');
SELECT * FROM compare('SELECT qty, count(*) FILTER (WHERE id % 2 = 0) FROM part GROUP BY 1');
SELECT * FROM compare('SELECT grouping(shop), count(*) FILTER (WHERE qty < 5), stddev(price) FROM sale GROUP BY shop');
SET LOCAL work_mem = '64kB';
EXPLAIN (COSTS OFF) SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(price) FROM sale GROUP BY 1 ORDER BY 1;
SELECT * FROM compare($$ SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(price) FROM sale GROUP BY 1 ORDER BY 1 $$);
-- Each rescan starts the workers, and the leader's share, afresh.
SET LOCAL parallel_leader_participation = on;
SET LOCAL enable_material = off;
SELECT * FROM compare($$ SELECT * FROM (VALUES (1), (2), (3)) v(n) LEFT JOIN
  (SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(price) FROM sale GROUP BY 1 ORDER BY 1) s ON true $$);
SELECT * FROM compare($$ SELECT * FROM (VALUES (1), (2), (3)) v(n) LEFT JOIN
  (SELECT count(*) FILTER (WHERE qty > 2) FROM part) s ON true $$);
ROLLBACK;

SELECT why('SELECT sum(CASE WHEN qty < 5 THEN price END), count(*) FILTER (WHERE qty > 1) FROM sale');
SELECT why('SELECT shop, sum(price) FROM sale GROUP BY 1');
SELECT why('SELECT array_agg(id ORDER BY qty) FILTER (WHERE qty < 5) FROM sale');
ALTER FUNCTION stop_at VOLATILE;
SELECT why('SELECT sum_below(qty, 5) FILTER (WHERE qty < 5) FROM sale');
SELECT why('SELECT count(*) FILTER (WHERE random() < 0.5) FROM sale');
SET caseopt.case_min_rows = 1000;
-- Many arms for few rows take longer to prepare than to run.
SELECT why(format('SELECT sum(CASE %s END) FROM sale WHERE id %% 9973 = 1 AND month = 1', string_agg(format('WHEN price < %s THEN qty', i), ' ')))
FROM generate_series(1, 300) i;
-- A key without a kernel is left to the scan if the node would compute it twice.
SELECT plan_has($$ SELECT k, count(*) FILTER (WHERE k = 'note') FROM (SELECT regexp_replace(note, ' .*', '') AS k FROM sale) s GROUP BY 1 $$,
  'CaseAgg') AS used, node_of($$ SELECT k, count(*) FILTER (WHERE k = 'note')
  FROM (SELECT regexp_replace(note, ' .*', '') AS k FROM sale) s GROUP BY 1 $$) -> 'Interpreted Rows' AS interpreted;
-- A condition that cannot raise is interpreted only for the rows that the later ones keep.
SELECT node_of($$ SELECT count(*) FROM sale WHERE note LIKE 'long%' AND (month = 9 OR month = 99) $$) -> 'Interpreted Rows' AS interpreted;
SELECT why('SELECT count(*) FILTER (WHERE shop < 5) FROM shop');
SELECT why('SELECT sum(CASE WHEN id > 7 THEN id * 2 END) FROM (SELECT id FROM sale WHERE 9 / id < 9 LIMIT 99999) s');
-- A constant divisor cannot fail, and date fields make few groups.
SELECT * FROM compare('SELECT sum(CASE WHEN qty > 7 THEN id * 2 END) FROM sale JOIN shop USING (shop) WHERE id % 2 < length(kind) / 3');
SELECT why('SELECT sum(CASE WHEN qty > 7 THEN id * 2 END) FROM sale JOIN shop USING (shop) WHERE id / -1 < length(kind)');
SELECT * FROM compare($$ SELECT extract(year FROM date '2020-01-01' + id), extract(month FROM date '2020-01-01' + id),
  count(*) FILTER (WHERE qty > 7) FROM sale GROUP BY 1, 2 $$);
-- A join that is expected to keep few rows still has to read many.
SET enable_nestloop = off;
SET enable_mergejoin = off;
SELECT plan_has('SELECT count(*) FILTER (WHERE qty > 7) FROM sale JOIN shop USING (shop) WHERE id % 2 = 0', 'CaseProbe');
RESET enable_nestloop;
RESET enable_mergejoin;
-- Reading pages pays even if one condition is interpreted for every row, but not if many are.
SELECT * FROM compare($$ SELECT sum(CASE WHEN note ~ '1$' THEN qty END) FROM sale $$);
SELECT DISTINCT why($$ SELECT count(*) FILTER (WHERE note ~ '0$'), count(*) FILTER (WHERE note ~ '1$'),
  count(*) FILTER (WHERE note ~ '2$') FROM sale $$);

-- Casts of numeric round halves away from zero, and leave what does not fit to the interpreter.
CREATE VIEW casts AS SELECT shop, sum(x::numeric(6,1)) AS coarser, max(x::numeric(30,7)) AS finer, sum(x::int2) AS small,
  sum(x::int8) AS big, count(*) FILTER (WHERE x::numeric(4,0) = x::int4) AS alike
FROM (SELECT shop, CASE WHEN qty > 4 THEN price ELSE -price END AS x FROM sale) s GROUP BY 1;
SELECT * FROM compare('TABLE casts');
SELECT node_of('TABLE casts') -> 'Interpreted Rows' AS interpreted;
SELECT sum(CASE WHEN price > 999.9 THEN price::numeric(4,1) END) FROM sale;
SELECT sum(CASE WHEN qty > 4 THEN (price * 33)::int2 END) FROM sale;

SET client_min_messages = warning;
DROP SCHEMA case_agg CASCADE;
