-- Result descriptions, function arguments and padded literals.
CREATE SCHEMA typmod_results;
SET search_path = typmod_results;
SET caseopt.keep_typmod = on;
\pset format unaligned
\pset tuples_only on

CREATE TABLE t (id int, f boolean, price numeric(12,2), cost numeric(8,2), code char(3),
                an numeric(6,2)[], days interval day);
INSERT INTO t VALUES (1, true, 10.5, 1.25, 'a', '{1}', '1 day'), (2, false, NULL, 2.5, NULL, NULL, NULL);

SELECT id, CASE WHEN f THEN price END AS a, COALESCE(price, 0) AS b, COALESCE(price, $1) AS c FROM t \gdesc
UPDATE t SET id = id RETURNING COALESCE(price, cost) AS c \gdesc
WITH changed AS (UPDATE t SET id = id RETURNING COALESCE(price, cost) AS c) TABLE changed \gdesc

-- The planner sees the stock query, so an index still gives the order.
CREATE INDEX by_amount ON t (COALESCE(price, cost));
SET enable_seqscan = off;
PREPARE ordered AS SELECT COALESCE(price, cost) AS c FROM t ORDER BY 1;
EXECUTE ordered \gdesc
EXPLAIN (COSTS OFF) EXECUTE ordered;
RESET enable_seqscan;
DROP INDEX by_amount;

-- Cursors.  One that is held has the types of stock PostgreSQL.
BEGIN;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT COALESCE(price, cost) AS c FROM t ORDER BY id;
DECLARE updating CURSOR FOR SELECT COALESCE(price, cost) AS c FROM t WHERE id = 1 FOR UPDATE;
FETCH updating \gdesc
FETCH updating;
UPDATE t SET f = true WHERE CURRENT OF updating RETURNING id;
FETCH LAST FROM held;
COMMIT;
FETCH PRIOR FROM held \gdesc
FETCH PRIOR FROM held;
CLOSE held;

-- A prepared statement keeps its type wherever it is prepared, and wherever it is analyzed again.
PREPARE outside AS SELECT COALESCE(price, cost) AS c FROM t WHERE id = 1;
DO $$BEGIN EXECUTE 'PREPARE inside AS SELECT COALESCE(price, cost) AS c FROM t WHERE id = 2'; END$$;
EXECUTE inside \gdesc
SET caseopt.enabled = off;
SET caseopt.describe_typmod = off;
ALTER TABLE t ALTER id SET STATISTICS 1;
DO $$BEGIN EXECUTE 'EXECUTE outside'; END$$;
EXECUTE inside;
ALTER TABLE t ALTER id SET STATISTICS 2;
DO $$BEGIN EXECUTE 'EXPLAIN EXECUTE inside'; END$$;
CREATE TABLE copied AS EXECUTE outside;
SELECT COALESCE(price, cost) AS c FROM t \gdesc
RESET caseopt.enabled;
RESET caseopt.describe_typmod;

-- A function does not see the labels of a client's cursor or prepared statement.
CREATE FUNCTION assigned(source text) RETURNS numeric[] LANGUAGE plpgsql AS $$
DECLARE
    first record;
    looped record;
BEGIN
    EXECUTE source INTO first;
    first.c = 0.125;
    FOR looped IN EXECUTE source LOOP
        looped.c = 0.125;
    END LOOP;
    RETURN ARRAY[first.c, looped.c];
END
$$;
CREATE FUNCTION assigned_from(rows refcursor) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    fetched record;
BEGIN
    FETCH FIRST FROM rows INTO fetched;
    fetched.c = 0.125;
    RETURN fetched.c;
END
$$;
PREPARE declared AS SELECT COALESCE(price, price) AS c FROM t WHERE id = 1;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT COALESCE(price, cost) AS c FROM t;
BEGIN;
DECLARE open SCROLL CURSOR FOR SELECT COALESCE(price, cost) AS c FROM t;
SELECT assigned('EXECUTE outside'), assigned('FETCH FIRST FROM open'), assigned_from('open'), assigned_from('held');
FETCH open \gdesc
COMMIT;
CLOSE held;
SELECT assigned('EXECUTE declared') AS rounds_in_stock_too;
PREPARE writing AS WITH w AS (UPDATE t SET f = f WHERE id = 1 RETURNING *) SELECT COALESCE(price, cost) AS c FROM w;
SELECT assigned('EXECUTE writing');
CREATE TABLE written AS EXECUTE writing;
-- Planning can reveal a typmod.  As in stock, the rows have it and the portal does not.
CREATE FUNCTION same(numeric) RETURNS numeric LANGUAGE sql IMMUTABLE AS 'SELECT $1';
PREPARE inlined AS SELECT same(price) AS c FROM t WHERE id = 1;
PREPARE folded AS SELECT CASE WHEN true THEN price END AS c FROM t WHERE id = 1;
PREPARE narrowed AS SELECT CASE WHEN true THEN id::numeric(6,1) ELSE price END AS c FROM t WHERE id = 1 ORDER BY id + 1;
SELECT assigned('EXECUTE inlined') AS inlined, assigned('EXECUTE folded') AS folded, assigned('EXECUTE narrowed') AS narrowed;
-- Nor does the query of a rule describe the portal.
CREATE TABLE words (word varchar(10));
CREATE RULE also AS ON INSERT TO words DO ALSO SELECT 'abc'::varchar(3);
PREPARE ruled AS INSERT INTO words VALUES ('hello') RETURNING word;
EXECUTE ruled;
DO $$
DECLARE
    indirect refcursor = 'indirect';
    fetched record;
BEGIN
    OPEN indirect FOR EXECUTE 'EXECUTE outside';
    FOR fetched IN EXECUTE 'FETCH FIRST FROM indirect' LOOP
        fetched.c = 0.125;
    END LOOP;
    RAISE NOTICE '%', fetched.c;
END
$$;

-- A record field never starts to round, whatever calls the function.
CREATE FUNCTION eighth() RETURNS numeric LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    direct record;
    dynamic record;
    fetched record;
    rows CURSOR FOR SELECT COALESCE(price, cost) AS c FROM t WHERE id = 1;
BEGIN
    SELECT COALESCE(price, cost) AS c INTO direct FROM t WHERE id = 1;
    EXECUTE 'SELECT COALESCE(price, cost) AS c FROM t WHERE id = 1' INTO dynamic;
    OPEN rows;
    FETCH rows INTO fetched;
    CLOSE rows;
    direct.c = 0.125;
    dynamic.c = direct.c;
    fetched.c = dynamic.c;
    RETURN fetched.c;
END
$$;
CREATE FUNCTION report() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE NOTICE 'at commit: %', eighth();
    RETURN NULL;
END
$$;
CREATE CONSTRAINT TRIGGER report AFTER INSERT ON copied INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION report();
INSERT INTO copied VALUES (1);
SELECT eighth();
PREPARE calling AS SELECT eighth();
EXECUTE calling;
CREATE VIEW folding AS SELECT COALESCE(price, cost) AS c, eighth() FROM t WHERE id = 1;
CREATE TABLE called AS TABLE folding;
TABLE called;

-- Nor is the query of a SQL function taken for that of the statement that calls it.
CREATE FUNCTION seen_inside() RETURNS text LANGUAGE sql AS 'SELECT caseopt.type_of(COALESCE(price, cost)) FROM t LIMIT 1';
CREATE TABLE seen AS SELECT seen_inside(), caseopt.type_of(COALESCE(price, cost)) FROM t WHERE id = 1;
TABLE seen;

-- Function arguments, anywhere in a select list but in a key.
SELECT caseopt.type_of(COALESCE(price, cost)) || '!', (SELECT caseopt.type_of(COALESCE(cost, NULL)))
FROM t WHERE id = 1;
SELECT min(caseopt.type_of(COALESCE(price, cost))) FROM t;
SELECT caseopt.type_of(COALESCE(price, cost)) FROM t WHERE id = 1 GROUP BY COALESCE(price, cost);
SELECT caseopt.type_of(COALESCE(price, cost)) || '!' FROM t GROUP BY caseopt.type_of(COALESCE(price, cost));
SELECT caseopt.type_of(COALESCE(cost, 0.00)), cost FROM t WHERE f GROUP BY ROLLUP (cost) ORDER BY cost;
SELECT DISTINCT caseopt.type_of(COALESCE(price, cost)) FROM t;
SELECT count(*) FROM t WHERE caseopt.type_of(COALESCE(price, cost)) = 'numeric';
CREATE VIEW reading AS SELECT caseopt.type_of(COALESCE(price, cost)) FROM t WHERE id = 1;
TABLE reading;
SELECT ev_action !~ 'RELABELTYPE' AS stored_bare FROM pg_rewrite WHERE ev_class = 'reading'::regclass;
SET caseopt.enabled = off;
TABLE reading;
RESET caseopt.enabled;

-- Padding, on request.
SET caseopt.pad_literals = on;
SELECT COALESCE(price, 0) AS a, COALESCE(price, 0.005) AS b, COALESCE(code, '-') AS c,
       COALESCE(an, '{0}') AS d, COALESCE(days, '24 hours') AS e, COALESCE(price, 1e10) AS f
FROM t WHERE id = 2 \gdesc
\g
SELECT COALESCE(price, 0), caseopt.type_of(COALESCE(price, 0)), count(*) FROM t GROUP BY 1 ORDER BY 1;
SELECT COALESCE(price, NULL) FROM t WHERE f UNION SELECT 1 ORDER BY 1;
COPY (SELECT COALESCE(price, 0) FROM t ORDER BY id) TO STDOUT;
CREATE VIEW padded AS SELECT COALESCE(price, 0) AS c FROM t WHERE id = 2;
SET caseopt.enabled = off;
SELECT COALESCE(price, 0) FROM t WHERE id = 2;
RESET caseopt.enabled;
RESET caseopt.pad_literals;
TABLE padded;

-- Core types never conflict.
SET caseopt.on_typmod_conflict = error;
SELECT COALESCE(code, 'abcde'::char(5)) AS a, COALESCE(price, 1::numeric(6,4)) AS b FROM t \gdesc

SET client_min_messages = warning;
DROP SCHEMA typmod_results CASCADE;
