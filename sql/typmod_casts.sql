-- A view's cast changes no value, costs no plan, and fails no migration.
CREATE SCHEMA typmod_casts;
SET search_path = typmod_casts, shared;
SET caseopt.keep_typmod = on;
\pset format unaligned
\pset tuples_only on

CREATE TABLE t (id int PRIMARY KEY, f boolean, price numeric(12,2), cost numeric(8,2), loose numeric,
                code char(3), short varchar(5), long varchar(9), tags varchar(5)[],
                first text COLLATE "C", last text COLLATE "POSIX");
INSERT INTO t VALUES (1, true, 10.5, 1.25, 0.125, 'a', 'one', 'one', '{a}', 'a', 'b'),
                     (2, false, NULL, 2.5, 7.891, NULL, NULL, 'two', NULL, 'b', 'a');
CREATE TABLE other (LIKE t, more_tags varchar(9)[]);
CREATE TABLE parted (code char(3)) PARTITION BY LIST (code);
CREATE TABLE part_a PARTITION OF parted FOR VALUES IN ('a');
CREATE TABLE part_b PARTITION OF parted FOR VALUES IN ('b');

CREATE FUNCTION plan_has(query text, word text) RETURNS boolean SET enable_seqscan = off
    RETURN shared.plan_has(query, word);
-- The type that the view's text gives it in a restore.
CREATE FUNCTION restored_type(view text) RETURNS text LANGUAGE plpgsql
SET check_function_bodies = off AS $$
DECLARE
    type text;
BEGIN
    EXECUTE 'CREATE VIEW restored AS ' || pg_get_viewdef(view::regclass);
    type = type_in('restored');
    DROP VIEW restored;
    RETURN type;
END
$$;

-- A branch without a conditional keeps its indexes, even those that are made later.
CREATE VIEW top_branch AS SELECT tags AS c FROM t UNION ALL SELECT CASE WHEN f THEN more_tags END FROM other;
CREATE VIEW deep_branch AS SELECT * FROM (SELECT code AS c FROM t UNION ALL SELECT CASE WHEN f THEN code END FROM other) u;
CREATE VIEW uncast_branch AS SELECT code AS c FROM t UNION ALL SELECT CASE WHEN f THEN code END FROM other;
CREATE VIEW widened_branch AS SELECT short AS c FROM t UNION ALL SELECT CASE WHEN f THEN long END FROM other;
CREATE INDEX by_tags ON t USING gin (tags);
CREATE INDEX by_code ON t (code);
CREATE INDEX by_short ON t (short);
SELECT r, type_in(r), plan_has(format('SELECT FROM %s WHERE c %s', r, test), index)
FROM (VALUES ('top_branch', $$@> '{a}'$$, 'by_tags'), ('deep_branch', $$= 'a'$$, 'by_code'),
             ('uncast_branch', $$= 'a'$$, 'by_code'), ('widened_branch', $$= 'a'$$, 'by_short')) v (r, test, index);

-- Even a cast that only widens hides the order of an index or of partitions.
CREATE INDEX by_price ON t (price);
CREATE TABLE ranged (cost numeric(8,2)) PARTITION BY RANGE (cost);
CREATE VIEW in_order AS SELECT price AS c FROM t UNION ALL SELECT CASE WHEN random() < 2 THEN 1::numeric(14,2) END;
CREATE VIEW in_ranges AS SELECT cost AS c FROM ranged UNION ALL SELECT CASE WHEN f THEN price END FROM other;
SELECT type_in('in_order'), plan_has('SELECT c FROM in_order ORDER BY c LIMIT 1', 'Merge Append'), type_in('in_ranges');
DROP INDEX by_price;

CREATE INDEX by_floor ON t (floor(cost));
CREATE VIEW in_expression AS SELECT cost AS c FROM t UNION ALL SELECT CASE WHEN f THEN price END FROM other;
SELECT type_in('in_expression'), plan_has('SELECT FROM in_expression WHERE floor(c) = 1', 'by_floor[^}]*Index Cond');

CREATE VIEW pruned AS
WITH u AS (SELECT code AS c FROM parted UNION ALL SELECT CASE WHEN f THEN code END FROM other) TABLE u;
SELECT plan_has($$SELECT FROM pruned WHERE c = 'a'$$, 'part_b') AS reads_other_partition;

CREATE TABLE checked (a char(3), b char(3), CHECK (COALESCE(a, NULL) = 'b'));
CREATE VIEW excluded AS SELECT COALESCE(a, NULL) AS c FROM checked UNION ALL SELECT COALESCE(code, NULL) FROM other;
CREATE VIEW not_excluded AS SELECT CASE WHEN a > b THEN a END AS c FROM checked;
SELECT type_in('excluded'), plan_has($$SELECT FROM excluded WHERE c = 'a'$$, 'checked') AS reads_checked, type_in('not_excluded');

-- A constant still reaches the other side of a join.
CREATE VIEW joined AS SELECT CASE WHEN o.f THEN o.code END AS c FROM other o JOIN parted p ON p.code = CASE WHEN o.f THEN o.code END;
CREATE VIEW joined_above AS SELECT c FROM (SELECT CASE WHEN f THEN code END AS c FROM other) s JOIN parted p ON p.code = c;
SELECT r, type_in(r), plan_has(format($$SELECT FROM %s WHERE c = 'a'$$, r), 'part_b') AS reads_other_partition
FROM unnest('{joined, joined_above}'::text[]) r;

-- Statistics on the expression still apply.
CREATE STATISTICS on_greatest ON (GREATEST(price, cost)) FROM other;
CREATE VIEW estimated AS SELECT GREATEST(price, cost) AS c FROM other;
SELECT type_in('estimated');

-- A column that is unique stays so, and a join to it is removed.
CREATE VIEW grouped AS SELECT CASE WHEN f THEN price END AS c, count(*) FROM t GROUP BY 1;
CREATE VIEW repeated AS SELECT CASE WHEN f THEN price END AS c, CASE WHEN f THEN price END + 1 AS e
    FROM t GROUP BY 1 HAVING CASE WHEN f THEN price END > 0 OR count(*) > (SELECT 0);
CREATE VIEW grouped_below AS SELECT c FROM (SELECT CASE WHEN f THEN price END AS c FROM t GROUP BY 1) s;
CREATE VIEW distinct_below AS SELECT c FROM (SELECT DISTINCT CASE WHEN f THEN price END AS c FROM t) s;
CREATE VIEW union_below AS SELECT c FROM (SELECT CASE WHEN f THEN price END AS c FROM t UNION SELECT NULL) s;
SELECT r, type_in(r), restored_type(r),
       plan_has(format('SELECT id FROM other LEFT JOIN %s ON c = price', r), 'Join|Loop') AS joins
FROM unnest('{grouped, repeated, grouped_below, distinct_below, union_below}'::text[]) r;
TABLE repeated ORDER BY 1;

-- A column that is sorted stays so.
CREATE VIEW sorted AS SELECT COALESCE(price, cost) AS c, rank() OVER (PARTITION BY COALESCE(price, cost)) FROM t ORDER BY 1;
SELECT type_in('sorted'), restored_type('sorted'), plan_has('TABLE sorted ORDER BY c', 'Sort Key.*Sort Key') AS sorts_twice;

-- Uses of a key that its cast cannot follow.
CREATE VIEW correlated AS SELECT c, (SELECT c + 1) AS e FROM (SELECT COALESCE(price, cost) AS c FROM t) s GROUP BY c;
CREATE VIEW direct_argument AS SELECT COALESCE(price, cost) AS c, rank(COALESCE(price, cost)) WITHIN GROUP (ORDER BY loose)
    FROM t GROUP BY 1;
CREATE VIEW aliased AS SELECT COALESCE(price, t.cost) AS c, COALESCE(COALESCE(t.price, other.price), t.cost) + 1 AS e
    FROM t FULL JOIN other USING (price) GROUP BY 1;
SELECT r, type_in(r) = restored_type(r) AS restores FROM unnest('{correlated, direct_argument, aliased}'::text[]) r;
TABLE correlated ORDER BY 1;
TABLE direct_argument ORDER BY 1;
TABLE aliased ORDER BY 1;

-- The collations beneath the cast stay as they were.
CREATE VIEW collated AS SELECT CASE WHEN first COLLATE "C" < last THEN price END AS c
    FROM t GROUP BY first COLLATE "C", last, price;
SELECT type_in('collated'), c FROM collated ORDER BY c;

-- Nothing checks the typmods of a column definition list.
CREATE VIEW records AS SELECT a FROM unnest(ARRAY[ROW(1.239)]) AS u (a numeric(5,2));
CREATE VIEW unchecked AS SELECT CASE WHEN a > 0 THEN a END AS c FROM unnest(ARRAY[ROW(1.239)]) AS u (a numeric(5,2));
CREATE VIEW unchecked_below AS SELECT CASE WHEN a > 0 THEN a END AS c FROM records;
CREATE VIEW unchecked_element AS SELECT CASE WHEN true THEN a[1] END AS c FROM unnest(ARRAY[ROW(ARRAY[1.239])]) AS u (a numeric(5,2)[]);
CREATE TABLE unchecked_table AS SELECT CASE WHEN a > 0 THEN a END AS c FROM records;
SELECT * FROM unchecked, unchecked_below, unchecked_element;
SELECT type_in('unchecked_table');
SET caseopt.pad_literals = on;
SELECT COALESCE(a, 0), caseopt.type_of(COALESCE(a, 0)) FROM records;
RESET caseopt.pad_literals;

-- A replacement that takes no cast of its own keeps the type from above.
CREATE VIEW labels AS SELECT COALESCE(short, long) AS c, count(*) FROM t GROUP BY 1;
CREATE OR REPLACE VIEW labels AS SELECT COALESCE(short, long) AS c, count(*) FROM t GROUP BY ROLLUP (1);
SELECT type_in('labels'), restored_type('labels');
TABLE labels ORDER BY 1;
CREATE OR REPLACE VIEW labels (c, count) AS SELECT COALESCE(short, NULL), 1::bigint AS coalesce FROM t UNION VALUES ('x'::varchar(3), 2);
SELECT type_in('labels'), restored_type('labels');
CREATE OR REPLACE VIEW labels AS WITH gone AS (DELETE FROM other) SELECT COALESCE(short, long) AS c, count(*) FROM t GROUP BY ROLLUP (1);

-- The table under a view is swapped for one that has the typmod.
CREATE TABLE before AS SELECT COALESCE(price, cost::numeric) AS c FROM t;
CREATE VIEW writable AS TABLE before;
CREATE VIEW read_only AS SELECT DISTINCT c FROM before;
CREATE VIEW as_rows AS TABLE before;
CREATE TABLE stored_rows (r as_rows);
CREATE TABLE after AS SELECT COALESCE(price, cost) AS c FROM t;
CREATE OR REPLACE VIEW writable AS TABLE after;
CREATE OR REPLACE VIEW read_only AS SELECT DISTINCT c FROM after;
CREATE OR REPLACE VIEW as_rows AS TABLE after;
CREATE VIEW scalar AS SELECT (SELECT c FROM before LIMIT 1);
CREATE OR REPLACE VIEW scalar AS SELECT (SELECT c FROM after LIMIT 1);
UPDATE writable SET c = c + 1;
SELECT r, type_in(r), restored_type(r) FROM unnest('{writable, read_only, as_rows, scalar}'::text[]) r;
TABLE read_only ORDER BY 1;

-- Looser arms loosen the column, unless something relies on its typmod.
CREATE VIEW offer AS SELECT id, CASE WHEN f THEN cost END AS c FROM t;
CREATE VIEW ids AS SELECT id FROM offer;
CREATE OR REPLACE VIEW offer AS SELECT id, CASE WHEN f THEN price END AS c FROM t;
SELECT type_in('offer');
CREATE VIEW relies AS SELECT c FROM offer;
CREATE OR REPLACE VIEW offer AS SELECT id, CASE WHEN f THEN loose END AS c FROM t;
CREATE OR REPLACE VIEW relies AS SELECT c / 8 AS c FROM offer;
SELECT type_in('relies'), c FROM relies WHERE c > 0;
DROP VIEW relies;
CREATE TABLE relies (r offer[]);
CREATE OR REPLACE VIEW offer AS SELECT id, CASE WHEN f THEN loose END AS c FROM t;
DROP TABLE relies;
CREATE OR REPLACE VIEW offer AS SELECT id, CASE WHEN a > 0 THEN a END AS c FROM t, records;
SELECT type_in('offer'), c FROM offer WHERE id = 1;

-- A typmod that was declared is refused as in stock PostgreSQL.
CREATE VIEW declared AS SELECT price AS c, COALESCE(price, loose)::numeric(12,2) AS d, loose AS e FROM t;
CREATE OR REPLACE VIEW declared AS SELECT loose AS c, price AS d, loose AS e FROM t;
CREATE OR REPLACE VIEW declared AS SELECT price AS c, loose AS d, loose AS e FROM t;
CREATE OR REPLACE VIEW declared AS SELECT price AS c, price AS d, loose::numeric(12,2) AS e FROM t;

-- By default a built-in type is stored as in stock PostgreSQL.
RESET caseopt.keep_typmod;
SHOW caseopt.keep_typmod;
PREPARE p AS SELECT CASE WHEN f THEN price END AS c FROM t;
CREATE VIEW plain_view AS SELECT CASE WHEN f THEN price END AS c FROM t;
CREATE MATERIALIZED VIEW plain_matview AS SELECT CASE WHEN f THEN price END AS c FROM t;
CREATE TABLE plain_table AS SELECT CASE WHEN f THEN price END AS c FROM t;
CREATE TABLE plain_empty AS SELECT CASE WHEN f THEN price END AS c FROM t WITH NO DATA;
CREATE TABLE plain_executed AS EXECUTE p;
CREATE TABLE plain_array AS SELECT CASE WHEN f THEN tags END AS c FROM t;
SELECT r, type_in(r) FROM unnest('{plain_view, plain_matview, plain_table, plain_empty, plain_executed, plain_array}'::text[]) r;
UPDATE plain_table SET c = c / 8 WHERE c > 0 RETURNING c;
CREATE OR REPLACE VIEW plain_view AS SELECT price AS c FROM t;

-- The setting takes whatever a boolean takes.
SELECT set_config('caseopt.keep_typmod', word, true), string_agg(word, ' ' ORDER BY word COLLATE "C")
FROM unnest('{extensions, on, TRUE, tru, tr, t, yes, ye, y, 1, off, of, false, fals, fal, fa, f, No, n, 0}'::text[]) word
GROUP BY 1 ORDER BY 1;
SET caseopt.keep_typmod = o;

SET client_min_messages = warning;
DROP SCHEMA typmod_casts CASCADE;
