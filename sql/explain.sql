-- caseopt.explain() and caseopt.log_rewrites.
CREATE SCHEMA explain;
SET search_path = explain;
SET DateStyle = ISO;
SET max_parallel_workers_per_gather = 0;

CREATE TABLE t AS
SELECT i AS id, i / 10.0::float8 AS x, date '2024-01-01' + i % 400 AS day, i::numeric AS n
FROM generate_series(1, 20000) i;
CREATE INDEX ON t (x);
CREATE INDEX ON t (floor(n));
CREATE TABLE part (x float8) PARTITION BY RANGE (x);
CREATE TABLE low PARTITION OF part FOR VALUES FROM (0) TO (10);
CREATE TABLE high PARTITION OF part FOR VALUES FROM (10) TO (20);
CREATE FUNCTION my_fn(date) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
ANALYZE t;

\pset format unaligned
\pset fieldsep ' | '
\pset tuples_only on

-- Ranges.
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE floor(x) = 3');
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE floor(x) = $1');
SELECT * FROM caseopt.explain('SELECT a.id FROM t a JOIN t b ON floor(a.x) = b.x');
-- What several partitions have in common is said once.
SELECT * FROM caseopt.explain('SELECT * FROM part WHERE floor(x) > 3');

-- Reasons.
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE floor(random() * 10) = 3');
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE floor(x) = random()');
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE my_fn(day) = 3');
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE floor(n) = 3');
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE extract(month FROM day) = 3');
SELECT * FROM caseopt.explain('SELECT * FROM (SELECT x FROM t LIMIT 5) s WHERE floor(x) = 3');
SET caseopt.enable_preimage = off;
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE floor(x) = 3');
RESET caseopt.enable_preimage;
-- An ordinary filter is no candidate.
SELECT count(*) FROM caseopt.explain('SELECT id FROM t WHERE id = 3');

-- CASE.
SELECT * FROM caseopt.explain('SELECT sum(CASE WHEN id < 5 THEN 1 WHEN x < 9 THEN 2 END) FROM t');
SELECT * FROM caseopt.explain('SELECT CASE WHEN id < 5 THEN random() END FROM t');
SELECT applied, detail FROM caseopt.explain(
    (SELECT format('UPDATE t SET x = CASE id %s END', string_agg(format('WHEN %s THEN 1', i), ' '))
     FROM generate_series(1, 100) i));

-- Nothing is executed.
SELECT applied FROM caseopt.explain('DELETE FROM t WHERE floor(x) >= 0');
SELECT count(*) FROM t;

-- Refusals.
SELECT * FROM caseopt.explain('');
SELECT * FROM caseopt.explain('SELECT 1; SELECT 2');
SELECT * FROM caseopt.explain('DROP TABLE t');
SELECT * FROM caseopt.explain('SELECT nothing FROM t');
SELECT * FROM caseopt.explain('SELECT id FROM t WHERE id = $2');

-- Privileges are checked as for EXPLAIN.
CREATE ROLE regress_asker;
GRANT USAGE ON SCHEMA explain TO regress_asker;
GRANT SELECT (x, day) ON t TO regress_asker;
REVOKE EXECUTE ON FUNCTION my_fn FROM PUBLIC;
SET ROLE regress_asker;
SELECT applied FROM caseopt.explain('SELECT x FROM t WHERE floor(x) = 3');
SELECT applied FROM caseopt.explain('SELECT id FROM t WHERE floor(x) = 3');
SELECT applied FROM caseopt.explain('SELECT x FROM t WHERE my_fn(day) = 3');
SET caseopt.log_rewrites = on;
RESET ROLE;

-- The log gets the same decisions.
SET caseopt.log_rewrites = on;
SET client_min_messages = log;
SELECT count(*) FROM t WHERE floor(x) = 3 AND my_fn(day) = 1;
RESET caseopt.log_rewrites;
SELECT count(*) FROM t WHERE floor(x) = 3;
SET client_min_messages = warning;

-- Every object has a comment, and every setting a description.
SELECT pg_describe_object(classid, objid, objsubid)
FROM pg_depend
WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'caseopt') AND deptype = 'e'
  AND obj_description(objid, classid::regclass::name) IS NULL
  AND NOT EXISTS (SELECT FROM pg_type t WHERE t.oid = objid AND (typelem <> 0 OR typrelid <> 0));
SELECT bool_and(short_desc <> '') FROM pg_settings WHERE name LIKE 'caseopt.%';

DROP SCHEMA explain CASCADE;
DROP ROLE regress_asker;
