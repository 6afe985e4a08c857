-- Which typmod a conditional gets.
CREATE SCHEMA typmod_rules;
SET search_path = typmod_rules, shared;
SET caseopt.keep_typmod = on;
\pset format unaligned
\pset fieldsep '  ->  '
\pset tuples_only on

CREATE DOMAIN amount AS numeric(12,2) NOT NULL CHECK (VALUE > 0);
CREATE DOMAIN fee AS amount;
CREATE DOMAIN measure AS numeric;
CREATE TABLE t (id int, f boolean, price numeric(12,2), cost numeric(8,2), rate numeric(12,4),
    qty numeric(6,0), loose numeric, v5 varchar(5), v9 varchar(9), txt text, c3 char(3), c5 char(5),
    b3 bit(3), b5 bit(5), vb3 varbit(3), vb5 varbit(5), ts0 timestamp(0), ts3 timestamp(3),
    tz0 timestamptz(0), tz3 timestamptz(3), tm0 time(0), tm3 time(3), tt0 timetz(0), tt3 timetz(3),
    i0 interval(0), i3 interval(3), days interval day, a5 varchar(5)[], a9 varchar(9)[],
    an numeric(6,2)[], d amount, dd fee, dm measure);
INSERT INTO t VALUES (1, true, 9999999999.99, 1.25, 0.1234, 3, 1.23456, 'abcde', 'abcdefghi',
    'longer than any', 'a', 'abcde', '101', '10101', '1', '10101', '2020-01-01',
    '2020-01-01 01:02:03.456', '2020-01-01', '2020-01-01 01:02:03.456', '01:02', '01:02:03.456',
    '01:02', '01:02:03.456', '1 s', '1.234 s', '3 days', '{a}', '{abcdefghi}', '{1.5}', 1, 2, 3.456);
INSERT INTO t SELECT 2, false, NULL, cost, rate, NULL, loose, NULL, v9, txt, NULL, c5, NULL, b5, NULL,
    vb5, NULL, ts3, NULL, tz3, NULL, tm3, NULL, tt3, NULL, i3, NULL, NULL, a9, NULL, d, dd, dm FROM t;

-- The type of column c.  Complains unless a view, a table and a C function agree on it, the view's
-- text gives the same view again, and its rows are those of the query, which has no label here.
CREATE FUNCTION query_type(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rows_of text = 'SELECT array_agg(s::text ORDER BY s::text) FROM (%s) s';
    stock text[];
    labelled text[];
    types text[];
BEGIN
    EXECUTE 'CREATE VIEW v AS ' || query;
    EXECUTE 'CREATE TABLE x AS ' || query;
    EXECUTE format('CREATE TABLE seen AS SELECT caseopt.type_of(c) FROM (%s) s LIMIT 1', query);
    SET LOCAL check_function_bodies = off;
    EXECUTE 'CREATE VIEW restored AS ' || pg_get_viewdef('v');
    RESET check_function_bodies;
    types = ARRAY[type_in('v'), type_in('x'), (TABLE seen), type_in('restored')];

    EXECUTE format(rows_of, query) INTO stock;
    EXECUTE format(rows_of, 'TABLE v') INTO labelled;
    ASSERT stock = labelled, format('%s: rows %s became %s', query, stock, labelled);
    ASSERT pg_get_viewdef('v') = pg_get_viewdef('restored'), query;
    DROP VIEW v, restored;
    DROP TABLE x, seen;
    RETURN CASE WHEN types[1] = ALL (types) THEN types[1] ELSE 'DISAGREE: ' || types::text END;
END
$$;
CREATE FUNCTION expression_type(expression text) RETURNS text LANGUAGE sql
    RETURN query_type(format('SELECT %s AS c FROM t', expression));

-- NULL is neutral, and only the arms count.
SELECT e, expression_type(e) FROM unnest(ARRAY[
    'CASE WHEN f THEN price END',
    'CASE WHEN f THEN NULL::numeric ELSE price END',
    'COALESCE(price, NULL::int)',
    'CASE WHEN f THEN 1.50 ELSE NULL::numeric(12,2) END',
    'CASE rate WHEN loose THEN price END',
    'NULLIF(COALESCE(price, cost), rate)',
    'GREATEST(price, cost)',
    'LEAST(cost, CASE WHEN f THEN COALESCE(price, NULL) END)']) e;

-- An arm without a typmod blocks the claim.  So does a cast to the bare type.
SELECT e, expression_type(e) FROM unnest(ARRAY[
    'COALESCE(price, loose)', 'COALESCE(price, id)', 'COALESCE(price, cost * 2)',
    'COALESCE(price, abs(cost))', 'COALESCE(v5, txt)', 'COALESCE(tz3, ts3)',
    'COALESCE(price::numeric, cost)', 'COALESCE(price, loose::numeric(9,2))']) e;

-- Widening.
SELECT e, expression_type(e) FROM unnest(ARRAY[
    'COALESCE(cost, price)', 'COALESCE(price, rate)', 'COALESCE(v5, v9)', 'COALESCE(c3, c5)',
    'COALESCE(c3, NULL, c3)', 'COALESCE(b3, b5)', 'COALESCE(vb3, vb5)', 'COALESCE(ts0, ts3)',
    'COALESCE(tz0, tz3)', 'COALESCE(tm0, tm3)', 'COALESCE(tt0, tt3)', 'COALESCE(i0, i3)',
    'COALESCE(days, i3)', 'COALESCE(a5, a9)', 'COALESCE(a5[1], v9)',
    'COALESCE(v5 COLLATE "C", v9)', 'COALESCE(a5, a9) COLLATE "C"']) e;

-- Literals.
SELECT e, expression_type(e) FROM unnest(ARRAY[
    'COALESCE(price, 0.00)', 'COALESCE(price, 0)', 'COALESCE(price, 0.005)', 'COALESCE(qty, 0)',
    'COALESCE(qty, -999999)', 'COALESCE(qty, 1000000)', 'COALESCE(qty, 999999.5)',
    'COALESCE(qty, 7::bigint)', $$COALESCE(price, 'NaN')$$, $$COALESCE(price, '-Infinity')$$,
    'CASE WHEN f THEN 1.00 ELSE 2.00 END', $$COALESCE(v5, 'n/a')$$, $$COALESCE(v5, 'n/a'::text)$$,
    $$COALESCE(v5, 'unknown')$$, $$COALESCE(v5, 'n/a      ')$$, $$COALESCE(v5, 'unknown', v9)$$,
    $$COALESCE(v5, 'äöüßé')$$,
    $$COALESCE(c3, 'n/a')$$, $$COALESCE(c3, '-')$$, $$COALESCE(b3, B'000')$$, $$COALESCE(b3, B'0')$$,
    $$COALESCE(ts0, 'infinity')$$, $$COALESCE(ts0, '2020-01-01 00:00:00.5')$$,
    $$COALESCE(days, '2 days')$$, $$COALESCE(days, '36 hours')$$, $$COALESCE(an, '{}')$$,
    $$COALESCE(an, '{0}')$$, 'COALESCE(an, ARRAY[0.00, NULL])', $$COALESCE(a5, '{unknown}')$$,
    $$COALESCE(an, '{99999.00}')$$]) e;

-- Numbers are measured, not cast.  That must agree with the cast at every width.
CREATE FUNCTION cast_keeps(literal text, type text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    kept boolean;
BEGIN
    EXECUTE format('SELECT (%s)::%s::text = (%1$s)::text', literal, type) INTO kept;
    RETURN kept;
EXCEPTION WHEN numeric_value_out_of_range THEN
    RETURN false;
END
$$;
CREATE FUNCTION claims(literal text, type text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    claimed boolean;
BEGIN
    EXECUTE format('CREATE VIEW v AS SELECT COALESCE(NULL::%s, %s) AS c', type, literal);
    claimed = type_in('v') = type;
    DROP VIEW v;
    RETURN claimed;
END
$$;
SELECT count(*) FILTER (WHERE kept) AS kept, count(*) FILTER (WHERE kept <> claimed) AS wrong
FROM unnest('{0, 9, -10, 99, 100, 999, 1000, 9999, 10000, 99999, 100000}'::text[]) whole,
     unnest('{"", .05}'::text[]) fraction,
     unnest('{"2,2", "3,2", "4,2", "5,2", "6,2", "7,2", "4,0"}'::text[]) modifier,
     format('numeric(%s)', modifier) type, cast_keeps(whole || fraction, type) kept,
     claims(whole || fraction, type) claimed;

-- Domains give their typmod, and no constraint.
SELECT e, expression_type(e) FROM unnest(ARRAY[
    'CASE WHEN f THEN d END', 'COALESCE(cost, dd)', 'CASE WHEN f THEN d ELSE -1.00 END',
    'COALESCE(price, dm)', 'COALESCE(d, d)', 'COALESCE(cost, d::numeric)']) e;

-- Folding neither loses a typmod nor adds one.
SELECT e, expression_type(e) FROM unnest(ARRAY[
    'CASE WHEN false THEN price END', 'CASE WHEN true THEN cost ELSE price END',
    $$COALESCE('x', v5)$$, 'CASE WHEN true THEN price ELSE loose END']) e;

-- Through other query levels.
SELECT q, query_type(q) FROM unnest(ARRAY[
    'SELECT c FROM (SELECT COALESCE(price, cost) AS c FROM t OFFSET 0) s',
    'SELECT COALESCE(a, b) AS c FROM (SELECT COALESCE(cost, NULL) AS a, price AS b FROM t) s',
    'SELECT c FROM t, LATERAL (SELECT COALESCE(t.price, t.cost) AS c) s',
    'SELECT (SELECT COALESCE(t.price, u.cost) FROM t u WHERE id = 1) AS c FROM t',
    'WITH w AS MATERIALIZED (SELECT COALESCE(price, cost) AS c FROM t) SELECT (SELECT c FROM w LIMIT 1)',
    'WITH w AS (SELECT COALESCE(price, cost) AS c FROM t) SELECT c FROM (WITH w AS (SELECT loose AS c FROM t) TABLE w) s',
    'SELECT COALESCE(c, NULL, c) AS c FROM (SELECT COALESCE(price, NULL, price) AS c FROM t) a FULL JOIN (SELECT cost AS c FROM t) b USING (c)',
    'SELECT c FROM (SELECT price AS c FROM t) a FULL JOIN (SELECT cost AS c FROM t) b USING (c)',
    'WITH RECURSIVE r(n, c) AS (SELECT 1, COALESCE(price, cost) FROM t UNION SELECT n + 1, c / 7 FROM r WHERE n < 3) SELECT c FROM r'
    ]) q;

-- Set operations.
SELECT q, query_type(q) FROM unnest(ARRAY[
    'SELECT COALESCE(cost, NULL) AS c FROM t UNION SELECT price FROM t',
    'SELECT price AS c FROM t EXCEPT SELECT COALESCE(cost, NULL) FROM t INTERSECT SELECT cost FROM t',
    'SELECT COALESCE(price, NULL) AS c FROM t UNION ALL SELECT NULL UNION ALL SELECT 0.00 ORDER BY 1',
    'SELECT COALESCE(qty, NULL) AS c FROM t UNION SELECT 0',
    'SELECT d AS c FROM t UNION SELECT COALESCE(cost, NULL) FROM t',
    'SELECT c FROM (SELECT COALESCE(v5, NULL) AS c FROM t UNION ALL SELECT COALESCE(v9, NULL) FROM t) s',
    'SELECT COALESCE(price, NULL) AS c FROM t UNION SELECT loose FROM t',
    'SELECT COALESCE(price, NULL) AS c FROM t UNION SELECT id FROM t',
    'SELECT price AS c FROM t UNION SELECT cost FROM t']) q;

-- Keys.
SELECT q, query_type(q) FROM unnest(ARRAY[
    'SELECT COALESCE(price, cost) AS c, COALESCE(price, cost) + 1 AS e FROM t GROUP BY 1 HAVING COALESCE(price, cost) > 0',
    'SELECT DISTINCT COALESCE(price, cost) AS c, GROUPING(COALESCE(price, cost)) FROM t GROUP BY 1, id ORDER BY 1',
    'SELECT DISTINCT ON (1) COALESCE(price, cost) AS c, id FROM t GROUP BY 1, id ORDER BY 1, 2',
    'SELECT DISTINCT COALESCE(price, cost) AS c FROM t ORDER BY 1',
    'SELECT COALESCE(price, cost) AS c, rank() OVER (ORDER BY COALESCE(price, cost)) FROM t ORDER BY 1',
    'SELECT c, count(*) FROM (SELECT COALESCE(price, cost) AS c FROM t) s GROUP BY c ORDER BY c',
    'SELECT CASE WHEN random() < 2 THEN price END AS c FROM t ORDER BY 1',
    'SELECT GREATEST(unnest(an)::numeric(6,2), cost) AS c FROM t ORDER BY 1']) q;

-- Each level doubles the paths to price, so this ends only if each is read once.
SELECT 'WITH s0 AS (SELECT COALESCE(price, NULL) AS c FROM t)'
       || string_agg(format(', s%s AS (SELECT COALESCE(c, c, 0.00) AS c FROM s%s OFFSET 0)', n, n - 1),
                     '' ORDER BY n)
       || ' TABLE s200' AS deep
FROM generate_series(1, 200) n \gset
\set ECHO none
:deep \gdesc
\set ECHO all

SET client_min_messages = warning;
DROP SCHEMA typmod_rules CASCADE;
