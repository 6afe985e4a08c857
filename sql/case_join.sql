-- Hash joins that are probed by the batch.
CREATE SCHEMA case_join;
SET search_path = case_join, shared;
SET caseopt.case_min_rows = 0;
SET max_parallel_workers_per_gather = 0;
SET enable_mergejoin = off;
SET enable_nestloop = off;
SET jit = off;

CREATE FUNCTION nodes_of(query text, condition text) RETURNS SETOF jsonb LANGUAGE sql AS $$
  SELECT jsonb_path_query(line::jsonb, format('strict $.** ? (%s)', condition)::jsonpath)
  FROM plan_lines(query, 'ANALYZE, FORMAT JSON') line $$;
-- The joins of a plan from the top, each with who joined its rows, and whether the result is stock's.
CREATE FUNCTION compare(query text, OUT joins text, OUT same_rows bool) LANGUAGE sql AS $$
  SELECT string_agg(node ->> 'Join Type' || CASE WHEN probed IS NULL THEN ' stock' WHEN probed = 0 THEN ' rows' ELSE ' batches' END, ', '),
    value_is_stock('caseopt.enabled', format('SELECT md5(string_agg(q::text, '' '' ORDER BY q::text COLLATE "C")) FROM (%s) q', query))
  FROM nodes_of(query, '@."Node Type" == "Hash Join"') node,
    CAST(jsonb_path_query_first(node, '$.Plans[*]."Rows Joined by Batch"') AS int) probed $$;
CREATE FUNCTION why(query text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT detail FROM caseopt.explain(query) WHERE kind = 'join' $$;
-- Floats of such different sizes have another sum in any other order.
CREATE FUNCTION summing(joined text, term text DEFAULT 'CASE WHEN f.qty < 5 THEN f.weight ELSE d.weight END') RETURNS text LANGUAGE sql
  RETURN format('SELECT count(*) FILTER (WHERE f.qty > 2), count(*), sum(%s) FROM %s', term, joined);

CREATE TABLE fact AS SELECT i AS id, nullif(i * 7 % 53, 11) AS k, nullif(i % 10, 9) AS qty,
  (i % 3 - 1) * sqrt(i) * 10::float8 ^ (i % 13) AS weight FROM generate_series(1, 3000) i;
CREATE TABLE dim AS SELECT i AS k, nullif(i % 5, 4) AS qty, sqrt(i + 2) AS weight, 'kind ' || i % 4 AS kind FROM generate_series(5, 44) i;
ALTER TABLE dim ADD PRIMARY KEY (k);
-- Key 7 has more matches than a batch has rows.
CREATE TABLE many AS SELECT CASE WHEN i > 200 THEN 7 ELSE nullif(i % 40, 3) END AS k, nullif(i % 11, 5) AS qty,
  sqrt(i) * 10::float8 ^ (i % 7) AS weight FROM generate_series(1, 800) i;
CREATE TABLE nothing AS SELECT * FROM dim;
-- The planner would rather not hash such a table.
ALTER TABLE many SET (autovacuum_enabled = off);
ANALYZE fact, dim, nothing;
ALTER TABLE nothing SET (autovacuum_enabled = off);
DELETE FROM nothing;

-- From 19, this plan would aggregate below the joins.
DO $$ BEGIN PERFORM set_config(name, 'off', false) FROM pg_settings WHERE name = 'enable_eager_aggregate'; END $$;
EXPLAIN (VERBOSE, COSTS OFF) SELECT d.kind, sum(f.weight) FILTER (WHERE e.qty > 1)
FROM fact f JOIN dim d USING (k) LEFT JOIN dim e ON e.k = f.qty + 3 WHERE f.id > 10 GROUP BY 1;
DO $$ BEGIN PERFORM set_config(name, 'on', false) FROM pg_settings WHERE name = 'enable_eager_aggregate'; END $$;

-- Each kind of join, with unique and repeated keys, and with each kind of filter.
SELECT inner_side, condition, c.*
FROM unnest('{JOIN, LEFT JOIN, RIGHT JOIN, FULL JOIN}'::text[]) how, unnest('{dim, many}'::text[]) inner_side,
  unnest(ARRAY['', 'AND f.qty > d.qty', 'AND md5(f.id::text) < md5(d.weight::text)',
    'AND f.qty <> d.qty WHERE coalesce(d.qty, 0) < f.qty + 0.5', 'AND f.qty + d.qty > (SELECT 6)']) condition,
  compare(summing(format('fact f %s %s d ON f.k = d.k %s', how, inner_side, condition))) c;
SELECT inner_side, condition, c.*
FROM unnest('{EXISTS, NOT EXISTS}'::text[]) how, unnest('{dim, many}'::text[]) inner_side,
  unnest(ARRAY['AND f.qty > d.qty + 2', 'AND md5(f.id::text) < md5(d.weight::text)']) condition,
  compare(summing(format('fact f WHERE %s (SELECT FROM %s d WHERE f.k = d.k %s)', how, inner_side, condition), 'weight')) c;
SELECT * FROM compare(summing('fact f WHERE NOT EXISTS (SELECT FROM many d WHERE f.k = d.k)', 'weight'));
SELECT * FROM compare(summing('fact f JOIN dim d USING (k) LEFT JOIN many m ON m.k = f.qty AND m.qty < d.qty LEFT JOIN dim e ON e.k = coalesce(m.qty, f.qty)',
  'coalesce(m.weight, e.weight, d.weight)'));
SELECT * FROM compare('SELECT upper(kind), count(*) FILTER (WHERE f.qty > 2) FROM fact f LEFT JOIN dim d USING (k) GROUP BY 1');
SELECT * FROM compare(summing('fact f LEFT JOIN nothing d USING (k)'));
-- Some versions hash the left side of these.
SELECT same_rows FROM unnest('{EXISTS, NOT EXISTS}'::text[]) how,
  compare(summing(format('many f WHERE %s (SELECT FROM fact d WHERE f.k = d.k AND d.id < f.qty * 9)', how), 'weight'));

-- Keys.  Each pair is of a number on the outer side and on the inner.
SELECT outer_key, c.*
FROM (VALUES ('(# - 20)::int2', '(# - 20)::int8'), ('# * 1000000007::int8', '# * 1000000007::int8'),
  ('CASE # WHEN 1 THEN 9223372036854775807 WHEN 2 THEN -9223372036854775808 ELSE # END',
   'CASE # WHEN 1 THEN 9223372036854775807 WHEN 2 THEN -9223372036854775808 END'),
  ('date ''2000-01-20'' - #', 'date ''2000-01-20'' - #'), ('md5(#::text)::uuid', 'md5(#::text)::uuid'),
  ('repeat(''a'', #)', 'repeat(''a'', #)::varchar'), ('#::text::name', '#::text'), ('#::char(4)', '#::char(9)'),
  ('round(#, 2)', '#::numeric'), ('(# - 20)::float4 * ''-1''', '(20 - #)::float8'),
  ('CASE # WHEN 1 THEN float8 ''NaN'' ELSE # END', 'CASE # WHEN 1 THEN -float8 ''NaN'' ELSE # END'),
  ('# * interval ''1 day''', '# * interval ''24 hours''')
) keys(outer_key, inner_key),
  compare(summing(format('fact f FULL JOIN many d ON %s = %s', replace(outer_key, '#', 'f.k'), replace(inner_key, '#', 'd.k')))) c;
-- Several keys.  From 19, an outer join on those is batched only if its order cannot show.
SELECT c.* FROM unnest('{f.qty = d.qty, f.qty::text = d.qty::text}'::text[]) other_key,
  unnest(ARRAY[summing('fact f JOIN many d'), 'SELECT count(*), sum(f.id), sum(d.qty) FROM fact f FULL JOIN many d']) query,
  compare(format('%s ON %s AND f.k = d.k', query, other_key)) c;
-- Toasted strings, and strings that differ only in the middle.
CREATE TABLE word AS SELECT id, qty, weight, repeat('ab', 20 + id % 2 * 3000) || id % 9 || repeat('c', 20) AS word FROM fact WHERE id <= 300;
CREATE TABLE plain_word (word text, weight float8);
ALTER TABLE plain_word ALTER word SET STORAGE EXTERNAL;
INSERT INTO plain_word SELECT word || '', weight FROM word WHERE id < 12;
ANALYZE word, plain_word;
SELECT * FROM compare(summing('word f JOIN plain_word d USING (word)'));

-- Partitions, of which one is read by its index, and joins by partition.
CREATE TABLE part (LIKE fact) PARTITION BY RANGE (k);
CREATE TABLE part_1 PARTITION OF part FOR VALUES FROM (0) TO (30);
CREATE TABLE part_2 (weight float8, qty int, k int, id int);
ALTER TABLE part ATTACH PARTITION part_2 FOR VALUES FROM (30) TO (60);
CREATE TABLE dim_part (LIKE dim) PARTITION BY RANGE (k);
CREATE TABLE dim_part_1 PARTITION OF dim_part FOR VALUES FROM (0) TO (30);
CREATE TABLE dim_part_2 PARTITION OF dim_part FOR VALUES FROM (30) TO (60);
INSERT INTO part SELECT * FROM fact WHERE k IS NOT NULL;
INSERT INTO dim_part TABLE dim;
CREATE INDEX ON part_1 (id);
ANALYZE part, dim_part;
EXPLAIN (COSTS OFF) SELECT sum(f.weight) FROM part f JOIN dim d USING (k) WHERE id > 2700;
SELECT * FROM compare(summing('part f JOIN dim d USING (k) WHERE id > 2700'));
SET enable_partitionwise_join = on;
SELECT * FROM compare(summing('part f JOIN dim_part d USING (k)'));
RESET enable_partitionwise_join;

-- A rescan keeps the table, unless a parameter of the inner side has changed.
SELECT * FROM compare($$ SELECT n, (SELECT sum(d.weight) FILTER (WHERE d.qty > 1) FROM fact f RIGHT JOIN dim d ON d.k = f.k + n
  AND f.k <> n) FROM generate_series(1, 4) n $$);
SELECT * FROM compare($$ SELECT n, (SELECT sum(f.weight) FILTER (WHERE d.qty > 1) FROM fact f JOIN dim d ON d.k = f.k AND f.qty + d.qty > n
  WHERE d.qty <> n) FROM generate_series(0, 4) n $$);

-- EXPLAIN ANALYZE counts the same rows for each stock node as it does without the batches.
CREATE FUNCTION counts(query text) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(concat_ws(' ', node ->> 'Node Type', (node -> 'Actual Rows')::int, node -> 'Rows Removed by Join Filter',
    node -> 'Rows Removed by Filter'), ', ') FROM nodes_of(query, '@."Node Type" like_regex "Hash|Seq"') node $$;
SELECT counts(query), value_is_stock('caseopt.enabled', format('SELECT counts(%L)', query))
FROM summing('fact f LEFT JOIN many d ON f.k = d.k AND f.qty > d.qty WHERE f.id > 100 AND coalesce(d.qty, 0) < 3
  AND EXISTS (SELECT FROM dim WHERE k = f.k AND qty < f.qty)') query;

-- A table that outgrows its memory is left to the stock join.  So is one whose index would.
CREATE FUNCTION few_expected(n int) RETURNS SETOF fact ROWS 10 STABLE PARALLEL SAFE LANGUAGE plpgsql
  AS 'BEGIN RETURN QUERY SELECT * FROM fact WHERE id <= n; END';
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SELECT * FROM compare(summing('fact f JOIN few_expected(3000) d USING (id)'));
SELECT node -> 'Hash Batches' AS batches, c.*
FROM summing('fact f JOIN few_expected(300) d ON repeat(f.id::text, 200) = repeat(d.id::text, 200)') query,
  nodes_of(query, '@."Node Type" == "Hash"') node, compare(query) c;
RESET work_mem;
RESET hash_mem_multiplier;

-- With an empty table the join reads one outer row, and the later ones raise nothing.
SET join_collapse_limit = 1;
SELECT * FROM compare(summing('fact f JOIN nothing d USING (k) WHERE 10 / (f.id - 5) < 99'));
SELECT * FROM compare(summing('(SELECT * FROM fact WHERE 10 / (id - 5) < 99 OFFSET 0) f JOIN nothing d USING (k)'));
SELECT * FROM compare(summing('(SELECT * FROM fact WHERE id < 5 OR id = (SELECT k FROM dim) OFFSET 0) f JOIN nothing d USING (k)'));
SELECT * FROM compare(summing('fact f JOIN dim e ON e.k = f.k + 0 / (f.id - 50) JOIN nothing d ON d.k = f.qty WHERE f.k <> 7'));
RESET join_collapse_limit;
-- With no outer row it builds no table.
SELECT * FROM compare(summing('fact f LEFT JOIN (SELECT k, weight FROM dim WHERE 1 / (k - 9) < 5) d USING (k) WHERE f.id + 0 < 0'));
-- It computes no key after one that is NULL, and tests no match after the first of a semi join.
SELECT * FROM compare(summing('fact f JOIN many d ON f.qty = d.qty AND 9 / (f.id % 10 - 9) = d.k - 9'));
CREATE TABLE zero_last AS SELECT k, n FROM dim, generate_series(0, 1) n ORDER BY n;
ANALYZE zero_last;
SELECT * FROM compare(summing('fact f WHERE EXISTS (SELECT FROM zero_last d WHERE d.k = f.k AND f.id / d.n > 0)', 'weight'));
SELECT count(*) FILTER (WHERE f.qty > 2) FROM fact f JOIN dim d ON d.k = 100 / (f.id - 2000);

-- Workers share one table, or each builds its own.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE VIEW pairs AS SELECT count(*) FILTER (WHERE f.qty > 2), sum(d.qty) FROM fact f JOIN fact d USING (id);
EXPLAIN (COSTS OFF) TABLE pairs;
SELECT * FROM compare('TABLE pairs');
SELECT same_rows FROM compare('SELECT count(*) FILTER (WHERE f.id IS NULL), count(*) FROM fact f FULL JOIN fact d ON f.id = d.id + d.k');
SET parallel_leader_participation = off;
SELECT * FROM compare('TABLE pairs');
RESET parallel_leader_participation;
SET enable_material = off;
SELECT * FROM compare('SELECT * FROM generate_series(1, 3) LEFT JOIN pairs ON true');
RESET enable_material;
CREATE TABLE big AS SELECT id * 4 + n AS id, qty FROM fact, generate_series(0, 3) n;
ANALYZE big;
SET work_mem = '64kB';
SELECT * FROM compare('SELECT count(*) FILTER (WHERE f.qty > 2), sum(d.qty) FROM big f JOIN big d USING (id)');
RESET work_mem;
SET enable_parallel_hash = off;
SELECT * FROM compare('TABLE pairs');
SET max_parallel_workers_per_gather = 0;

-- Where the join stays the stock one.
SELECT * FROM caseopt.explain(summing('fact f JOIN dim d USING (k)')) WHERE kind = 'join';
SELECT why(summing('fact f JOIN dim d ON ARRAY[f.k] = ARRAY[d.k]', '1'));
SELECT why(summing('fact f JOIN dim d ON f.k = d.k AND f.qty < d.qty + random()', '1'));
SELECT why(summing('fact f JOIN dim d ON f.k = d.k AND f.qty < (SELECT max(qty) FROM many WHERE k = d.k + f.id)', '1'));
SELECT why(summing('fact f JOIN dim d ON 100 / f.k = d.k WHERE 100 / f.id < 500', '1'));
SELECT why(summing('fact f JOIN dim d ON 100 / f.k = d.k AND f.id / d.qty > 0', '1'));
SELECT why(summing('fact f JOIN dim d ON 100 / f.k = d.k', '100 / f.id'));
SELECT why(format('SELECT set_config(''TimeZone'', ''UTC'', true), * FROM (%s) q', summing('fact f JOIN dim d USING (k)', '1')));
SELECT why(summing('fact f JOIN dim d USING (k)', '1') || ' GROUP BY random() < 2');
SET caseopt.enable_batch_join = off;
SELECT why(summing('fact f JOIN dim d USING (k)'));
RESET caseopt.enable_batch_join;

-- Where it would not pay.  A table with more entries than there are rows to probe it gets no index.
RESET caseopt.case_min_rows;
SELECT why(summing('(TABLE fact OFFSET 0) f JOIN dim d ON f.k = d.k AND md5(f.id::text) < md5(d.kind)', 'f.qty'));
SELECT * FROM compare(summing('fact f JOIN dim d USING (k)', 'f.qty'));
CREATE FUNCTION ids(n int) RETURNS SETOF int ROWS 10 STABLE PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT generate_series(1, n); END';
SELECT * FROM compare(summing('fact f JOIN ids(4000) d ON d = f.id', 'd'));
