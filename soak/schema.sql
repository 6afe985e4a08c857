-- The part of the schema that needs no program to write it.  It runs after the rest of schema.py.

-- Wide tables, with a dropped column, a missing one, dead rows and toasted values.
ALTER TABLE wide DROP gone, ADD added int DEFAULT 7, ADD long text, ADD PRIMARY KEY (id);
UPDATE wide SET added = nullif(id % 5, 0), long = CASE id % 4
    WHEN 0 THEN a_text WHEN 1 THEN repeat('ab', 100) WHEN 2 THEN repeat('abc', 2000)
    ELSE (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 150) i) END
WHERE id % 27 = 0;
DELETE FROM wide WHERE id % 200 = 199;
CREATE INDEX ON wide (ts);
CREATE INDEX ON wide (k);
CREATE TABLE wide_few AS SELECT * FROM wide WHERE id % 130 = 3;
CREATE TABLE wide_empty (LIKE wide);
CREATE TABLE wide_parts (LIKE wide) PARTITION BY LIST (k);
CREATE TABLE wide_parts_0 PARTITION OF wide_parts FOR VALUES IN (0, 1, 2, 3, 4, NULL);
CREATE TABLE wide_parts_1 (gone int, LIKE wide);
ALTER TABLE wide_parts_1 DROP gone;
ALTER TABLE wide_parts ATTACH PARTITION wide_parts_1 DEFAULT;
CREATE TABLE wide_parts_2 PARTITION OF wide_parts FOR VALUES IN (99);
INSERT INTO wide_parts TABLE wide;
CREATE TABLE wide_parent AS SELECT * FROM wide WHERE id < 200;
CREATE TABLE wide_child (extra text, LIKE wide);
INSERT INTO wide_child SELECT 'extra', * FROM wide WHERE id >= 200;
ALTER TABLE wide_child INHERIT wide_parent;
CREATE VIEW wide_view AS SELECT * FROM wide v WHERE id > 5;
CREATE VIEW wide_barred WITH (security_barrier) AS
SELECT * FROM wide v WHERE CASE WHEN f THEN k <> 3 ELSE md5(s) > '2' END;

-- Narrow tables.
CREATE STATISTICS odd_statistics ON (floor(n)), k FROM odd;
CREATE UNIQUE INDEX ON hashed (id);
ALTER TABLE listed_0 ALTER k SET NOT NULL;
ALTER TABLE ranged_0 ALTER ts SET NOT NULL;
CREATE UNIQUE INDEX ON listed (k, f, id);
CREATE INDEX ON ranged_3 (floor(x));
INSERT INTO computed (id, ts, x, n, s, f) SELECT id, ts, x, n, s, f FROM origin;
CREATE INDEX ON computed (ts);
CREATE INDEX ON computed (n);
CREATE TABLE few AS SELECT * FROM origin WHERE id % 21 = 3 OR id IN (17, 26);
CREATE TABLE repeats AS SELECT few.* FROM few, generate_series(1, 8) WHERE id < 60;

CREATE TABLE parent (LIKE origin);
CREATE TABLE low (CHECK (x < 4)) INHERITS (parent);
CREATE TABLE high (CHECK (x >= 4 AND k IS NOT NULL)) INHERITS (parent);
INSERT INTO low SELECT * FROM origin WHERE x < 4 OR x IS NULL;
INSERT INTO high SELECT * FROM origin WHERE x >= 4 AND k IS NOT NULL;
INSERT INTO parent SELECT * FROM origin WHERE x >= 4 AND k IS NULL;
CREATE INDEX ON low (x);
CREATE INDEX ON high USING brin (ts);

CREATE ROLE visitor;
ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
ALTER TABLE secured_parts ENABLE ROW LEVEL SECURITY;
CREATE POLICY some_rows ON secured USING (floor(x) <> 2 OR id % 3 = 0);
CREATE POLICY some_rows ON secured_parts
    USING (ts::date > '2023-11-01' AND k IN (SELECT k FROM origin WHERE id < 8));

CREATE VIEW viewed AS SELECT * FROM ranged v WHERE id > 3;
CREATE VIEW united AS
SELECT * FROM ranged v WHERE id < 70
UNION ALL SELECT id + 200, ts + '1 hour', d + 1, x / 2, n, 3, s, f FROM plain v WHERE id < 70
UNION ALL SELECT 0, NULL, NULL, 3, 3, 3, 'ab', true;
CREATE VIEW barred_plain WITH (security_barrier) AS SELECT * FROM plain v WHERE id % 3 > 0;
CREATE VIEW barred_ranged WITH (security_barrier) AS SELECT * FROM ranged v WHERE id % 4 > 0;
CREATE VIEW barred_twice WITH (security_barrier) AS
SELECT * FROM barred_plain v WHERE id > 9 UNION ALL TABLE united;
CREATE VIEW barred_distinct WITH (security_barrier) AS SELECT DISTINCT * FROM listed v;
CREATE VIEW barred_top WITH (security_barrier) AS SELECT * FROM plain v ORDER BY id LIMIT 90;
CREATE VIEW barred_grouped WITH (security_barrier) AS
SELECT min(id) AS id, max(ts) AS ts, d, max(x + 0) AS x, sum(n) AS n, k, min(s) AS s, f
FROM paired v GROUP BY d, k, f;
CREATE VIEW barred_join WITH (security_barrier) AS
SELECT v1.id, v2.ts, v1.d, coalesce(v2.x, 3) AS x, v1.n, v1.k, v2.s, v1.f
FROM plain v1 LEFT JOIN ranged v2 ON v2.id = v1.id + 1 AND v2.k > 2;

-- For order: rows around changes of the clock, and every value that has no place in an order.
CREATE TABLE moments AS
SELECT (row_number() OVER (ORDER BY md5(i || change::text)))::int AS id,
    CASE i WHEN 0 THEN NULL WHEN 1 THEN '-infinity' WHEN 2 THEN 'infinity'
        ELSE change + (i - 60) * abs(i - 60) * abs(i - 60) * interval '1.3 s' END AS ts,
    CASE i WHEN 3 THEN NULL WHEN 4 THEN '-infinity' WHEN 5 THEN 'infinity'
        ELSE (change AT TIME ZONE 'UTC')::date + i % 4 - 2 END AS d,
    CASE i WHEN 6 THEN NULL WHEN 7 THEN 'NaN' WHEN 8 THEN 'Infinity' WHEN 9 THEN '-Infinity'
        WHEN 10 THEN '-0' ELSE (i - 40) / 16::float8 END AS x,
    CASE i WHEN 11 THEN NULL WHEN 12 THEN 'NaN' WHEN 13 THEN 'Infinity' WHEN 14 THEN '-Infinity'
        ELSE round((i - 30) / 12.0, 1 + i % 3) END AS n,
    nullif(i % 9 - 1, 7) AS k, (ARRAY['a', 'ab', 'abc', 'B', 'bä', '', NULL])[1 + i % 7] AS s,
    (ARRAY[true, false, NULL])[1 + i % 3] AS f
FROM generate_series(0, 119) i, unnest('{1867-10-19 00:31Z, 1883-11-18 17:00Z, 2006-10-29 02:31Z,
    2009-11-01 03:01Z, 2011-12-30 10:00Z, 2023-11-05 05:00Z, 2023-11-05 06:00Z, 2024-03-10 07:00Z,
    2024-04-06 15:00Z}'::timestamptz[]) change;
CREATE TABLE moments_required AS SELECT * FROM moments WHERE moments IS NOT NULL;
ALTER TABLE moments_required ALTER ts SET NOT NULL, ALTER d SET NOT NULL, ALTER x SET NOT NULL,
    ALTER n SET NOT NULL, ALTER k SET NOT NULL;
CREATE TABLE moments_secured AS TABLE moments;
ALTER TABLE moments_secured ENABLE ROW LEVEL SECURITY;
CREATE POLICY some_rows ON moments_secured USING (id % 9 > 0);
CREATE TABLE moments_parts (LIKE moments) PARTITION BY RANGE (ts);
CREATE TABLE moments_parts_0 PARTITION OF moments_parts
    FOR VALUES FROM (MINVALUE) TO ('2006-10-29 02:31Z');
CREATE TABLE moments_parts_1 (gone int, LIKE moments);
ALTER TABLE moments_parts_1 DROP gone;
ALTER TABLE moments_parts ATTACH PARTITION moments_parts_1 DEFAULT;
INSERT INTO moments_parts TABLE moments;
DO $$
DECLARE
    name text;
    key text;
BEGIN
    FOREACH name IN ARRAY '{moments, moments_required, moments_secured, moments_parts}'::text[] LOOP
        FOREACH key IN ARRAY ARRAY['ts', 'k, ts', 'id', 'd DESC', 'x', 'n NULLS FIRST', 's',
                's COLLATE "C" DESC', 'f, k DESC NULLS LAST, d'] LOOP
            EXECUTE format('CREATE INDEX ON %I (%s)', name, key);
        END LOOP;
    END LOOP;
END $$;
CREATE VIEW moments_view AS SELECT * FROM moments v WHERE id > 5;
CREATE VIEW moments_united AS
SELECT * FROM moments_parts v
UNION ALL SELECT -id, ts + '1 hour', d, x / 2, n, 3, s, f FROM moments_required v;

-- Functions in expressions.  The first five get registered as monotonic.
CREATE FUNCTION gapped(int) RETURNS int IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql
    AS 'BEGIN RETURN nullif($1, 3) / 2; END';
CREATE FUNCTION defaulted(int) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql
    AS 'BEGIN RETURN coalesce($1 / 2, 1); END';
CREATE FUNCTION year_from_may(date) RETURNS numeric IMMUTABLE PARALLEL SAFE LANGUAGE sql
    AS 'SELECT CASE WHEN extract(month FROM $1) < 5 THEN extract(year FROM $1) - 1
               ELSE extract(year FROM $1) END';
CREATE FUNCTION halved(int) RETURNS int IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql
    AS 'BEGIN RETURN $1 / 2; END';
CREATE FUNCTION stepped(float8) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE sql
    AS 'SELECT CASE WHEN $1 < 2 THEN 0 WHEN $1 < 5 THEN 2 WHEN $1 >= 5 THEN 3 END';
CREATE FUNCTION opaque(anyelement) RETURNS anyelement STABLE PARALLEL SAFE LANGUAGE plpgsql
    AS 'BEGIN RETURN $1; END';
CREATE FUNCTION in_leader(anyelement) RETURNS anyelement STABLE PARALLEL RESTRICTED
LANGUAGE plpgsql AS $$
BEGIN
    ASSERT (SELECT backend_type FROM pg_stat_get_activity(pg_backend_pid())) = 'client backend',
        'a parallel restricted function ran in a worker';
    RETURN $1;
END $$;
ALTER FUNCTION in_leader SECURITY DEFINER;
CREATE FUNCTION boom(int) RETURNS int STABLE PARALLEL SAFE LANGUAGE plpgsql
    AS $$ BEGIN IF $1 % 97 = 96 THEN RAISE 'boom %', $1; END IF; RETURN $1; END $$;

-- Functions in FROM.
CREATE FUNCTION since(date) RETURNS SETOF origin STABLE LANGUAGE sql
    AS 'SELECT * FROM plain WHERE ts::date >= $1';
CREATE FUNCTION in_tokyo(date) RETURNS SETOF origin STABLE LANGUAGE plpgsql
    SET TimeZone = 'Asia/Tokyo'
    AS 'BEGIN RETURN QUERY SELECT * FROM ranged WHERE ts::date = $1; END';
CREATE FUNCTION right_here(date) RETURNS SETOF origin STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT * FROM ranged WHERE ts::date = '2023-11-05'
    UNION ALL SELECT * FROM plain WHERE ts::date = $1;
END $$;

-- Ways to change the time zone within a statement.
CREATE FUNCTION enter_zone(text) RETURNS bool LANGUAGE plpgsql
    AS $$ BEGIN PERFORM set_config('TimeZone', $1, true); RETURN true; END $$;
CREATE FUNCTION enter_tokyo() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN PERFORM enter_zone('Asia/Tokyo'); RETURN NULL; END $$;
CREATE TRIGGER enter_tokyo BEFORE UPDATE OR DELETE ON zoned
    FOR EACH STATEMENT EXECUTE FUNCTION enter_tokyo();

-- Gives a table, or the one under a barred_ view, files that ROLLBACK discards.  So a write leaves
-- no dead rows, and no query's plan depends on the queries before it.
CREATE PROCEDURE renew(name text) SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('TRUNCATE %1$I; INSERT INTO %1$I TABLE origin', replace(name, 'barred_', ''));
END $$;

CREATE PROCEDURE update_each(rows refcursor, name text) LANGUAGE plpgsql AS $$
BEGIN
    LOOP
        MOVE rows;
        EXIT WHEN NOT found;
        EXECUTE format('UPDATE %I SET n = 77 WHERE CURRENT OF %I', name, rows);
    END LOOP;
END $$;

-- Makes the view "restored" from the text of "made", as a restore of a dump would.
CREATE PROCEDURE restore_view() SET check_function_bodies = off LANGUAGE plpgsql AS $$
BEGIN
    ASSERT pg_get_viewdef('made') !~ 'caseopt', 'the view mentions caseopt';
    EXECUTE 'CREATE VIEW restored AS ' || pg_get_viewdef('made');
    ASSERT count(DISTINCT (attnum, atttypid, atttypmod, attcollation)) * 2 = count(*)
        FROM pg_attribute WHERE attrelid IN (to_regclass('made'), to_regclass('restored')),
        'the restored view has other types';
END $$;
