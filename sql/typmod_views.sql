-- Views, materialized views and tables made from a query.
CREATE SCHEMA typmod_views;
SET search_path = typmod_views, shared;
SET caseopt.keep_typmod = on;
\pset format unaligned
\pset tuples_only on

CREATE TABLE t (id int, f boolean, price numeric(12,2), cost numeric(8,2), loose numeric,
                code char(3), name varchar(5) COLLATE "C");
INSERT INTO t VALUES (1, true, 10.5, 1.25, 0.125, 'a', 'one'), (2, false, NULL, 2.5, 7.891, NULL, NULL);

-- Every way to store a query.
PREPARE p AS SELECT COALESCE(price, cost) AS c FROM t;
CREATE VIEW view (c) AS SELECT COALESCE(price, cost) FROM t;
CREATE MATERIALIZED VIEW matview AS SELECT COALESCE(price, cost) AS c FROM t;
CREATE MATERIALIZED VIEW empty_matview AS SELECT COALESCE(price, cost) AS c FROM t WITH NO DATA;
CREATE TABLE table_as AS SELECT COALESCE(price, cost) AS c FROM t ORDER BY id;
CREATE TABLE no_data AS SELECT COALESCE(price, cost) AS c FROM t WITH NO DATA;
SELECT COALESCE(price, cost) AS c INTO select_into FROM t;
CREATE TABLE executed AS EXECUTE p;
CREATE TABLE executed_no_data AS EXECUTE p WITH NO DATA;
DO $$BEGIN EXECUTE 'EXPLAIN ANALYZE CREATE TABLE explained AS SELECT COALESCE(price, cost) AS c FROM t'; END$$;
SELECT r, type_in(r) FROM unnest('{view, matview, empty_matview, table_as, no_data, select_into,
                                   executed, executed_no_data, explained}'::text[]) r;
REFRESH MATERIALIZED VIEW empty_matview;
SELECT c FROM empty_matview ORDER BY c;
SELECT r, pg_get_viewdef(r::regclass) ~ '\)::numeric\(12,2\) AS c' AS has_cast
FROM unnest('{view, matview}'::text[]) r;

-- The settings apply when the statement runs, even if it was cached before.
CREATE FUNCTION make_all() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    types text[];
BEGIN
    CREATE VIEW a AS SELECT COALESCE(price, cost) AS c FROM t;
    CREATE MATERIALIZED VIEW b AS SELECT COALESCE(price, cost) AS c FROM t;
    CREATE TABLE c AS SELECT COALESCE(price, cost) AS c FROM t;
    EXECUTE 'CREATE TABLE d AS EXECUTE p';
    types = ARRAY[type_in('a'), type_in('b'), type_in('c'), type_in('d')];
    DROP VIEW a;
    DROP MATERIALIZED VIEW b;
    DROP TABLE c, d;
    RETURN types;
END
$$;
SELECT make_all();
SET caseopt.keep_typmod = off;
SELECT make_all();
SET caseopt.keep_typmod = on;
SET caseopt.enabled = off;
SELECT make_all();
RESET caseopt.enabled;
SET check_function_bodies = off;
SELECT make_all();
RESET check_function_bodies;

-- A replaced view keeps its columns' types, and a new column gets its own.
CREATE VIEW old AS SELECT NULL::numeric AS a FROM t;
CREATE OR REPLACE VIEW old AS SELECT COALESCE(price, cost) AS a, COALESCE(price, cost) AS c FROM t;
TABLE old \gdesc
SET caseopt.enabled = off;
CREATE OR REPLACE VIEW view AS SELECT COALESCE(price, cost) AS c FROM t;
RESET caseopt.enabled;
CREATE OR REPLACE VIEW view AS SELECT COALESCE(cost, 0.00) AS c FROM t;
CREATE OR REPLACE VIEW view AS SELECT CASE WHEN f THEN 1.00 END AS c FROM t;
SELECT type_in('view');
RESET caseopt.keep_typmod;
CREATE OR REPLACE VIEW view AS SELECT COALESCE(price, loose) AS c FROM t;
CREATE OR REPLACE VIEW view AS SELECT COALESCE(price, 0) AS c FROM t;
SET caseopt.keep_typmod = on;

-- A view over a temporary table is temporary, and replaces no permanent one.
CREATE TEMP TABLE scratch (LIKE t);
\set VERBOSITY terse
CREATE OR REPLACE VIEW view AS SELECT COALESCE(cost, NULL) AS c FROM scratch;
\set VERBOSITY default
SELECT type_in('pg_temp.view'), type_in('typmod_views.view');
DROP TABLE scratch CASCADE;

-- A view's column is what its catalog entry says, whatever is behind it.
CREATE VIEW above AS SELECT COALESCE(a, NULL) AS c FROM old;
SELECT type_in('above'), caseopt.type_of(a), caseopt.type_of(c) FROM old LIMIT 1;

-- Odd keys, and those on which a cast could not be restored.
CREATE VIEW rollup AS SELECT COALESCE(price, cost) AS c FROM t GROUP BY ROLLUP (1);
CREATE VIEW volatile AS SELECT CASE WHEN random() < 2 THEN price END AS c FROM t GROUP BY 1;
CREATE VIEW sublink AS SELECT COALESCE(price, (SELECT cost FROM t LIMIT 1)) AS c FROM t GROUP BY 1;
CREATE VIEW set_returning AS SELECT GREATEST(generate_series(1, 2)::numeric(8,2), price) AS c FROM t GROUP BY 1;
CREATE VIEW collated AS SELECT COALESCE(name, NULL) COLLATE "POSIX" AS c FROM t GROUP BY 1;
CREATE VIEW values_list AS SELECT COALESCE(price, cost) AS c FROM t UNION VALUES (1::numeric(8,2));
SELECT r, type_in(r) FROM unnest('{rollup, volatile, sublink, set_returning, collated, values_list}'::text[]) r;

-- A branch with its own ORDER BY is a set operation apart.
CREATE VIEW branches AS SELECT price AS c FROM t WHERE f
    UNION (SELECT cost FROM t UNION SELECT COALESCE(cost, NULL) FROM t ORDER BY 1 LIMIT 1);
SELECT type_in('branches'), c FROM branches ORDER BY c;

-- A conditional over a grouping set's key is no key itself.
CREATE VIEW totals AS SELECT COALESCE(name, 'all') AS c, count(*) FROM t WHERE f GROUP BY ROLLUP (name);
SELECT type_in('totals'), c, pg_collation_for(c), count FROM totals ORDER BY c;

-- No cast hides an index or a partition key.
CREATE TABLE indexed (LIKE t);
CREATE INDEX by_price ON indexed (COALESCE(price, 0.00));
CREATE INDEX by_predicate ON indexed (id) WHERE COALESCE(name, '') = 'one';
CREATE INDEX by_code ON indexed (code);
CREATE VIEW renamed AS SELECT price AS amount FROM indexed;
CREATE TABLE parted (LIKE t) PARTITION BY LIST (COALESCE(name, ''));
CREATE TABLE part_one PARTITION OF parted FOR VALUES IN ('one');
CREATE TABLE part_two (name varchar(5) COLLATE "C", code char(3), loose numeric, cost numeric(8,2),
                       price numeric(12,2), f boolean, id int);
ALTER TABLE parted ATTACH PARTITION part_two FOR VALUES IN ('two');
CREATE INDEX by_child ON part_two (COALESCE(price, cost));

CREATE VIEW on_index AS SELECT COALESCE(price, 0.00) AS c FROM indexed;
CREATE VIEW on_view AS SELECT c FROM (SELECT COALESCE(amount, 0.00) AS c FROM renamed) s;
CREATE VIEW on_union AS SELECT COALESCE(price, 0.00) AS c FROM (TABLE t UNION ALL TABLE indexed) s;
CREATE VIEW on_child AS SELECT COALESCE(price, cost) AS c FROM parted;
CREATE VIEW on_predicate AS SELECT COALESCE(name, '') AS c FROM indexed;
CREATE VIEW on_partition AS SELECT COALESCE(name, '') AS c FROM parted;
CREATE VIEW on_folded AS SELECT CASE WHEN true THEN code ELSE NULL END AS c FROM indexed;
CREATE VIEW on_other AS SELECT COALESCE(cost, 0.00) AS c FROM indexed;
CREATE VIEW on_failing AS SELECT CASE WHEN id > 1 / 0 THEN cost END AS c FROM indexed;
SET enable_seqscan = off;
SELECT r, type_in(r), plan_has(format('SELECT FROM %s WHERE c = %L', r, value), word)
FROM (VALUES ('on_index', '1', 'by_price'), ('on_view', '1', 'by_price'), ('on_union', '1', 'by_price'),
             ('on_child', '1', 'by_child'), ('on_predicate', 'one', 'by_predicate'),
             ('on_partition', 'one', '^(?!.*part_two)'), ('on_folded', 'one', 'Index Cond')) v (r, value, word);
RESET enable_seqscan;
SELECT type_in('on_other'), type_in('on_failing');

-- A labelled view is still updatable, and takes rules.
CREATE VIEW editable AS SELECT id, price, COALESCE(price, cost) AS c FROM t ORDER BY 3 WITH CHECK OPTION;
UPDATE editable SET price = 4 WHERE c = 2.5 RETURNING *;
CREATE RULE add AS ON INSERT TO editable DO INSTEAD
    INSERT INTO t (id, cost) VALUES (NEW.id, NEW.c) RETURNING id, price, COALESCE(price, cost);
INSERT INTO editable (id, c) VALUES (3, 3.5) RETURNING *;

-- The consequences of a typmod, and the cast that avoids one.
INSERT INTO table_as VALUES (0.125) RETURNING c;
\set VERBOSITY sqlstate
WITH RECURSIVE r(c) AS (SELECT c FROM matview UNION SELECT c / 2 FROM r WHERE c > 9) TABLE r;
WITH RECURSIVE r(c) AS (SELECT c::numeric FROM matview UNION SELECT c / 2 FROM r WHERE c > 9)
SELECT count(*) FROM r;

SET client_min_messages = warning;
DROP SCHEMA typmod_views CASCADE;
