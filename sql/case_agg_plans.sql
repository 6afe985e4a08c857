-- What the planner learns about aggregations: counts of groups, the cost of CaseAgg, and implied filters.
CREATE SCHEMA case_agg_plans;
SET search_path = case_agg_plans, shared;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SET TimeZone = 'UTC';
SET DateStyle = ISO;

CREATE TABLE visit (id int, at timestamptz, ms bigint, state text, amount numeric(8,2), loose numeric, load float8, code bpchar);
INSERT INTO visit SELECT i, t, extract(epoch FROM t) * 1000, CASE WHEN i % 400 = 0 THEN 'open' WHEN i % 400 = 1 THEN 'held' ELSE 'done' END,
  i * 37 % 20011 / 20.0, round(1, i % 3), sqrt(i), rpad('a', 1 + i % 3)
FROM generate_series(1, 24000) i, LATERAL (SELECT timestamptz '2023-11-01' + i * interval '10 minutes') s(t);
-- Two far values must not stretch the range.
INSERT INTO visit (at) VALUES ('9999-12-31'), ('infinity');
CREATE INDEX ON visit (state);
ANALYZE visit;

CREATE FUNCTION top_of(query text) RETURNS jsonb LANGUAGE sql
  RETURN (SELECT line::jsonb #> '{0,Plan}' FROM plan_lines(query, 'ANALYZE, FORMAT JSON') line);
CREATE FUNCTION is_close(query text) RETURNS bool LANGUAGE sql
  RETURN (SELECT (top -> 'Plan Rows')::float8 / (top -> 'Actual Rows')::float8 BETWEEN 0.3 AND 3.5 FROM top_of(query) top);
CREATE FUNCTION same_rows(query text) RETURNS bool LANGUAGE sql
  RETURN value_is_stock('caseopt.enabled', format('SELECT md5(string_agg(q::text, '' '')) FROM (%s) q', query));

SELECT key, is_close(format('SELECT %s, count(*) FROM visit WHERE id > 0 GROUP BY 1', key)) FROM (VALUES
  ($$date_trunc('day', at)$$), ('at::date'), ($$(at AT TIME ZONE 'Asia/Tokyo' + interval '1 day')::date - 1$$),
  ($$date_bin('6 hours', at, '2000-01-01')$$), ($$to_char(at, 'YYYY-MM-DD HH24:00')$$), ($$to_char(at, '"day" Dy')$$),
  ('extract(dow FROM at)'), ('trunc(extract(month FROM at))::int'), ('floor(extract(epoch FROM at) / 21600) * 21600'),
  ('ms / 86400000'), ('id % 9'), ('floor(amount / 50)'), ('round(amount, -2)'), ('width_bucket(load, 0, 150, 10)'),
  ($$CASE WHEN amount < 10 THEN 'low' WHEN amount < 99 THEN state END$$), ('md5(id::text)')) v(key);
-- Several keys, a range on the column, DISTINCT, and grouping sets.
SELECT is_close('SELECT at::date, state FROM visit GROUP BY 1, 2') AS two_keys,
  is_close($$ SELECT at::date FROM visit WHERE at >= '2024-01-01' AND at < '2024-01-11' GROUP BY 1 $$) AS in_range,
  is_close('SELECT DISTINCT at::date FROM visit ORDER BY 1') AS "distinct",
  is_close('SELECT at::date, count(*) FROM visit GROUP BY ROLLUP (1) ORDER BY 1') AS rollup;
SET caseopt.enable_preimage = off;
SELECT is_close('SELECT at::date, count(*) FROM visit GROUP BY 1') AS switched_off;
RESET caseopt.enable_preimage;

-- CaseAgg beats the index that stock walks for its order, but not if a few groups are wanted.
CREATE TABLE ordered AS SELECT i / 40 AS bucket, i AS n FROM generate_series(1, 24000) i;
CREATE INDEX ON ordered (bucket);
ANALYZE ordered;
SET random_page_cost = 1;
SET cpu_index_tuple_cost = 0;
SET caseopt.enable_case_node = off;
EXPLAIN (COSTS OFF) SELECT bucket, sum(n) FROM ordered GROUP BY 1 ORDER BY 1 LIMIT 400;
RESET caseopt.enable_case_node;
EXPLAIN (COSTS OFF) SELECT bucket, sum(n) FROM ordered GROUP BY 1 ORDER BY 1 LIMIT 400;
EXPLAIN (COSTS OFF) SELECT bucket, sum(n) FROM ordered GROUP BY 1 ORDER BY 1 LIMIT 3;
RESET random_page_cost;
RESET cpu_index_tuple_cost;

-- Stock sorts all of these.  They are hashed only if no value can depend on that.
SET work_mem = '64kB';
SELECT list, plan_has(query, 'CaseAgg') AS hashed, same_rows(query), is_close(query)
FROM (VALUES ('at::date, sum(amount)'), ('extract(month FROM at), max(amount)'), ('floor(id / 500.0) * 0.5, stddev(id)'),
  ('at::date, sum(id / (1 + id % 7))'), ('at::date, count(DISTINCT loose)'),
  ('at::date, sum(load)'), ('at::date, max(loose)'), ('at::date, min(code)'), ('at::date, array_agg(id)'),
  ('id / 500 + loose, count(*)'), ('ceil(load / 50 - 1), count(*)')) v(list),
  format('SELECT %s FROM visit WHERE id > 0 GROUP BY 1 ORDER BY 1', list) query;
-- A group that is never fetched raises nothing.
SELECT at::date, sum(1 / (id - 20000)) FROM visit GROUP BY 1 ORDER BY 1 LIMIT 1;
SELECT at::date, 1 / (max(id) - 24000) FROM visit GROUP BY 1 ORDER BY 1 LIMIT 1;
-- With the true count, workers aggregate.
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL parallel_tuple_cost = 0.01;
SET LOCAL min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT at::date, sum(amount) FROM visit GROUP BY 1 ORDER BY 1;
SELECT same_rows('SELECT at::date, sum(amount) FROM visit GROUP BY 1 ORDER BY 1'),
  same_rows('SELECT DISTINCT at::date FROM visit ORDER BY 1');
ROLLBACK;
RESET work_mem;

-- Conditional aggregates imply a filter.
CREATE INDEX ON visit (at);
EXPLAIN (COSTS OFF) SELECT sum(CASE WHEN state = 'open' THEN amount END) FROM visit;
SELECT query, plan_has(query, 'Index Cond') AS filtered, same_rows(query) FROM (VALUES
  ($$sum(CASE state WHEN 'open' THEN amount WHEN 'held' THEN 1 END)$$, ''),
  ($$count(*) FILTER (WHERE state = 'open'), max(id) FILTER (WHERE state = 'held')$$, 'WHERE id > 7'),
  ($$count(*) FILTER (WHERE state = 'open' AND 9 / (id + 1) = 0)$$, ''),
  ($$count(*) FILTER (WHERE state = 'open' AND 9 / (id - 400) = 0)$$, 'WHERE id <> 400'),
  ($$count(*) FILTER (WHERE at::date = '2024-01-02')$$, ''),
  ($$sum(CASE WHEN state = 'none' THEN amount ELSE 0 END)$$, ''),
  ($$count(*) FILTER (WHERE state = 'open'), count(*)$$, ''),
  ($$count(*) FILTER (WHERE state = 'open')$$, 'GROUP BY id % 2 ORDER BY 1'),
  ($$cardinality(array_agg(CASE WHEN state = 'open' THEN id END))$$, ''),
  ($$sum(load) FILTER (WHERE state = 'open')$$, ''),
  ($$count(*) FILTER (WHERE state = 'done')$$, '')) v(list, rest), format('SELECT %s FROM visit %s', list, rest) query;

-- The element of an array cast is not the operand of the CASE.
CREATE TABLE arrays AS SELECT ARRAY[i % 100] AS a FROM generate_series(1, 300) i;
CREATE INDEX ON arrays (a);
ANALYZE arrays;
CREATE FUNCTION alike(numeric[], numeric[]) RETURNS bool LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
  AS 'BEGIN RETURN array_eq($1, $2); END';
CREATE OPERATOR = (LEFTARG = numeric[], RIGHTARG = numeric[], FUNCTION = alike, RESTRICT = eqsel);
SELECT count(CASE a WHEN '{1}'::numeric[] THEN 1 END) FROM arrays;

-- An index would miss the timestamps of the hour that the clocks skip.
SET TimeZone = 'America/New_York';
CREATE TABLE minutes AS SELECT timestamp '2024-03-09' + i * interval '1 minute' AS ts FROM generate_series(0, 1700) i;
CREATE INDEX ON minutes (ts);
ANALYZE minutes;
SELECT count(*) FILTER (WHERE ts >= timestamptz '2024-03-10 03:45-04') AS column_first FROM minutes;
SELECT count(*) FILTER (WHERE timestamptz '2024-03-10 03:45-04' <= ts) AS column_last FROM minutes;

-- A volatile function, in FROM or in a policy, runs for every row.
CREATE SEQUENCE calls;
SELECT sum(n) FILTER (WHERE state = 'open') FROM visit, nextval(CASE WHEN id > 0 THEN 'calls'::regclass END) n;
SELECT currval('calls');
CREATE ROLE regress_case_agg_plans;
GRANT USAGE ON SCHEMA case_agg_plans TO regress_case_agg_plans;
GRANT ALL ON visit, calls TO regress_case_agg_plans;
ALTER TABLE visit ENABLE ROW LEVEL SECURITY;
CREATE POLICY counted ON visit USING (nextval('calls') > 0);
SET ROLE regress_case_agg_plans;
SELECT count(*) FILTER (WHERE state = 'open') FROM visit;
SELECT currval('calls');
RESET ROLE;
DROP OWNED BY regress_case_agg_plans;
DROP ROLE regress_case_agg_plans;

-- An implied filter prunes, but not where some releases would lose rows by it.
CREATE TABLE cells AS SELECT a, b, nullif(b = 0, b = 1) AND b < 2 AS f FROM generate_series(0, 9) a, generate_series(0, 19) b;
CREATE INDEX ON cells (a);
CREATE TABLE halves (LIKE cells) PARTITION BY RANGE (a);
CREATE TABLE halves_1 PARTITION OF halves FOR VALUES FROM (0) TO (5);
CREATE TABLE halves_2 PARTITION OF halves FOR VALUES FROM (5) TO (10);
CREATE TABLE pairs (LIKE cells) PARTITION BY RANGE (a, b);
CREATE TABLE pairs_1 PARTITION OF pairs FOR VALUES FROM (1, 10) TO (2, 5);
CREATE TABLE pairs_2 PARTITION OF pairs FOR VALUES FROM (3, MINVALUE) TO (3, MAXVALUE);
CREATE TABLE pairs_3 PARTITION OF pairs DEFAULT;
CREATE TABLE nested (LIKE cells) PARTITION BY LIST (b);
CREATE TABLE nested_1 PARTITION OF nested DEFAULT PARTITION BY RANGE (a);
CREATE TABLE nested_1_1 PARTITION OF nested_1 FOR VALUES FROM (1) TO (2);
CREATE TABLE nested_1_2 PARTITION OF nested_1 DEFAULT;
INSERT INTO halves TABLE cells;
INSERT INTO pairs TABLE cells;
INSERT INTO nested TABLE cells;
ANALYZE cells, halves, pairs, nested;
SELECT query, NOT value_is_stock('caseopt.enabled', format('SELECT plan_has(%L, %L)', query, '(Filter|Cond)": "[^"]*a = (2|ANY)')) AS filtered,
  same_rows(query)
FROM (VALUES
  ('a = 2', 'halves'),
  ('a = 2 AND f IS NOT TRUE', 'halves'),
  ('a = 2 AND b >= 10', 'pairs'),
  ('a = 2', '(TABLE halves) viewed'),
  ('c.a = 2', 'cells c JOIN pairs p USING (a) WHERE p.b >= 10'),
  ('a IN (5, 7)', 'nested WHERE a IS NOT NULL')) v(condition, source),
  format('SELECT count(*) FILTER (WHERE %s) FROM %s', condition, source) query;

-- A cursor does not prune by a setting as it was at DECLARE.
SET app.a = 2;
EXPLAIN (COSTS OFF) SELECT count(*) FILTER (WHERE a = current_setting('app.a')::int) FROM halves;
BEGIN;
DECLARE later CURSOR FOR SELECT count(*) FILTER (WHERE a = current_setting('app.a')::int) FROM halves;
SET app.a = 7;
FETCH later;
COMMIT;

SET client_min_messages = warning;
DROP SCHEMA case_agg_plans CASCADE;
