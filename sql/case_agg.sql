-- Custom Scan (CaseAgg): its plans, its memory, and what it may not change.
CREATE SCHEMA case_agg;
SET search_path = case_agg;
SET caseopt.case_min_rows = 0;
SET max_parallel_workers_per_gather = 0;
SET jit = off;

CREATE FUNCTION plan_lines(query text, options text DEFAULT 'COSTS OFF') RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  line text;
BEGIN
  FOR line IN EXECUTE format('EXPLAIN (%s) %s', options, query) LOOP
    RETURN NEXT line;
  END LOOP;
END $$;
CREATE FUNCTION node_of(query text) RETURNS jsonb LANGUAGE sql AS $$
  SELECT jsonb_path_query_first(line::jsonb, 'strict $.** ? (@."Custom Plan Provider" == "CaseAgg")')
  FROM plan_lines(query, 'ANALYZE, VERBOSE, FORMAT JSON') line $$;
CREATE FUNCTION rows_of(query text, enabled bool) RETURNS text LANGUAGE plpgsql SET caseopt.enable_case_node = on AS $$
DECLARE
  result text;
BEGIN
  PERFORM set_config('caseopt.enable_case_node', enabled::text, true);
  EXECUTE format('SELECT md5(string_agg(q::text, '' '' ORDER BY q::text COLLATE "C")) FROM (%s) q', query) INTO result;
  RETURN result;
END $$;
CREATE FUNCTION compare(query text, OUT used bool, OUT same_rows bool) LANGUAGE sql AS $$
  SELECT node_of(query) IS NOT NULL, rows_of(query, true) = rows_of(query, false) $$;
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
-- Without a CASE or a FILTER, the plan is stock's.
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

-- Each partition gets a node, unless that would regroup a sum of floats.
EXPLAIN (COSTS OFF) SELECT CASE WHEN qty < 5 THEN 1 END, sum(id) FROM part GROUP BY 1;
SELECT * FROM compare('SELECT CASE WHEN qty < 5 THEN 1 END, sum(id) FROM part GROUP BY 1');
EXPLAIN (COSTS OFF) SELECT sum(weight) FILTER (WHERE qty < 5) FROM part;
SELECT * FROM compare('SELECT sum(weight) FILTER (WHERE qty < 5) FROM part');
SELECT * FROM compare('SELECT count(*) FILTER (WHERE qty < (SELECT 5)) FROM part WHERE month = (SELECT 8)');

-- Above a join, with the key taken out of the join's target list.
SELECT * FROM compare($$ SELECT CASE WHEN kind = 'mall' THEN month END, sum(qty * price) FROM sale JOIN shop USING (shop) GROUP BY 1 $$);
-- The scan that probes the hash table is read by the page, for the columns that the join uses.
BEGIN;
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

-- Where the planner sorts because it expects too many groups, only the states are sorted.
SET work_mem = '64kB';
EXPLAIN (COSTS OFF) SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(price) FROM sale GROUP BY 1 ORDER BY 1;
SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(price) FROM sale GROUP BY 1 ORDER BY 1;
SELECT why($$ SELECT CASE WHEN id < 500 THEN 'new' ELSE 'old' END, sum(weight) FILTER (WHERE qty > 1) FROM sale GROUP BY 1 ORDER BY 1 $$)
ORDER BY 1;

-- A full table is flushed and stays within its memory.  Floats still add up in row order.
SET enable_sort = off;
SET hash_mem_multiplier = 1;
SELECT (node -> 'Flushes')::int > 0 AS flushed, (node -> 'Peak Memory Usage')::int <= 64 AS within_memory
FROM node_of('SELECT id / 4, note, sum(price) FILTER (WHERE qty > 2) FROM sale GROUP BY 1, 2') node;
SELECT * FROM compare('SELECT id / 4, note, avg(price) FILTER (WHERE qty > 2) FROM sale GROUP BY 1, 2');
SELECT * FROM compare('SELECT id % 1501, sum(CASE WHEN qty > 2 THEN weight * 1e9 ELSE 0.1 END), avg(weight) FROM sale GROUP BY 1');
RESET enable_sort;
RESET work_mem;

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
SELECT why('SELECT grouping(shop), count(*) FILTER (WHERE qty < 5) FROM sale GROUP BY shop');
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
SELECT why('SELECT stddev(CASE WHEN qty < 5 THEN price END) FROM sale');
SELECT why('SELECT count(DISTINCT shop) FILTER (WHERE qty < 5) FROM sale');
SELECT why('SELECT count(*) FILTER (WHERE qty < 5) FROM sale GROUP BY ROLLUP (shop)');
SELECT why('SELECT count(*) FILTER (WHERE random() < 0.5) FROM sale');
SET caseopt.case_min_rows = 1000;
SELECT why('SELECT count(*) FILTER (WHERE qty < 5) FROM sale GROUP BY weight');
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
SELECT * FROM compare('SELECT count(*) FILTER (WHERE qty > 7) FROM sale JOIN shop USING (shop) WHERE id % 2 = 0');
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
