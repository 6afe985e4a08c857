-- Where a range goes: filters, hints, joins, partitions, views and policies.
CREATE SCHEMA placement;
SET search_path = placement, shared;
SET DateStyle = ISO;
SET TimeZone = UTC;
SET max_parallel_workers_per_gather = 0;
SET enable_bitmapscan = off;

CREATE TABLE ev (id int PRIMARY KEY, ts timestamp, x float8, tenant int);
INSERT INTO ev SELECT i, timestamp '2024-01-01' + i * interval '10 minutes', i / 100.0, i % 4
FROM generate_series(0, 19999) i;
INSERT INTO ev VALUES (20000, NULL, NULL, 0), (20001, 'infinity', 'NaN', 1);
CREATE INDEX ev_ts ON ev (ts);
CREATE INDEX ev_x ON ev (x);
CREATE TABLE few AS SELECT unnest('{2024-01-05, 2024-02-07, NULL}'::date[]) AS day;
CREATE TABLE part (id int, ts timestamp) PARTITION BY RANGE (ts);
CREATE TABLE jan PARTITION OF part FOR VALUES FROM ('2024-01-01') TO ('2024-02-01');
CREATE TABLE feb PARTITION OF part FOR VALUES FROM ('2024-02-01') TO ('2024-03-01');
CREATE TABLE rest PARTITION OF part FOR VALUES FROM ('2024-03-01') TO ('2025-01-01');
INSERT INTO part SELECT id, ts FROM ev WHERE isfinite(ts);
CREATE INDEX ON part (ts);
ANALYZE ev, few, part;

CREATE FUNCTION rows_of(query text, enabled bool) RETURNS text[] LANGUAGE sql
    RETURN ARRAY(SELECT unnest(rows_with('caseopt.enabled', enabled, query)) ORDER BY 1);

-- The scans of a query with their conditions, then whether its rows are stock's.
CREATE FUNCTION scans(query text, options text DEFAULT '') RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    line text;
    ours text[];
BEGIN
    FOR line IN EXECUTE format('EXPLAIN (COSTS OFF %s) %s', options, query) LOOP
        line := regexp_replace(line, '::(timestamp with(out)? time zone|double precision|[a-z.]+)| 00:00:00', '', 'g');
        line := regexp_replace(line, ' \(actual .*|^[ >-]+', '', 'g');
        line := regexp_replace(line, '\(InitPlan \w+\)\.col1|\$0', '(InitPlan)', 'g');
        IF line ~ 'Scan (using|on)|Cond:|^(One-Time )?Filter:|Subplans Removed' AND line !~ '^Replaces' THEN
            RETURN NEXT line;
        END IF;
    END LOOP;
    ours := rows_of(query, true);
    RETURN NEXT format('%s rows, %s', cardinality(ours),
                       CASE WHEN ours = rows_of(query, false) THEN 'as in stock' ELSE 'WRONG' END);
END $$;

CREATE FUNCTION estimate(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN plan -> 0 -> 'Plan' ->> 'Plan Rows';
END $$;

\pset format unaligned
\pset tuples_only on

-- An exact range replaces its filter, also under OR, NOT and IS NOT TRUE.
SELECT scans('SELECT id FROM ev WHERE floor(x) = 3');
SELECT scans('SELECT id FROM ev WHERE floor(x) = 3 OR NOT (id > 5 OR floor(x) <> 0)');
SELECT scans('SELECT id FROM ev WHERE (floor(x) >= 1) IS NOT TRUE');
SELECT scans('SELECT id FROM ev WHERE floor(x) = 3.5');
-- A volatile call is never repeated.
SELECT scans('SELECT id FROM ev WHERE floor(x + 0 * random()) = 3');
-- The replacement still runs before the division that it guards.
SELECT scans('SELECT id FROM ev WHERE tenant / 2 IN (1, 3) AND 10 / tenant > 4');
-- A long list stays as the filter.
SELECT scans($$SELECT id FROM ev WHERE floor(x) = ANY ('{1,3,5,7,9,11,13,15,17,19,21,23}')$$);

-- Views, subqueries and DML.
CREATE VIEW daily AS SELECT ts::date AS day, count(*) FROM ev GROUP BY 1;
SELECT scans($$SELECT * FROM daily WHERE day = '2024-01-05'$$);
SELECT scans('WITH c AS MATERIALIZED (SELECT id FROM ev WHERE floor(x) = 3) SELECT * FROM c');
SELECT scans($$SELECT min(ts) FROM ev WHERE ts::date = '2024-01-05'$$);
SELECT scans('UPDATE ev SET tenant = tenant WHERE floor(x) = 199 RETURNING id');

-- Values known only at run time.
SET plan_cache_mode = force_generic_plan;
PREPARE on_day(date) AS SELECT id FROM ev WHERE ts::date = $1;
SELECT scans($$EXECUTE on_day('2024-01-05')$$);
SELECT scans($$EXECUTE on_day('infinity')$$);
SELECT scans('EXECUTE on_day(NULL)');
-- Each value of a short list has its own bounds.
PREPARE on_days(date, date) AS SELECT id FROM ev WHERE ts::date IN ($1, $2);
RESET enable_bitmapscan;
SELECT s FROM scans($$EXECUTE on_days('2024-01-05', '2024-04-05')$$) s WHERE s ~ 'Index Cond|rows';
SET enable_bitmapscan = off;
SELECT scans('SELECT id FROM ev WHERE ts::date = (SELECT min(day) FROM few)');

-- A cached plan follows the time zone.
CREATE TABLE zoned AS SELECT id, ts AT TIME ZONE 'UTC' AS tz FROM ev ORDER BY id;
CREATE INDEX ON zoned (tz);
ANALYZE zoned;
PREPARE first_of_day AS SELECT min(id) FROM zoned WHERE tz::date = '2024-01-05';
EXECUTE first_of_day;
SET TimeZone = 'Asia/Tokyo';
EXECUTE first_of_day;
SELECT scans('EXECUTE first_of_day');
-- A plan that is used once has constants.
EXPLAIN (COSTS OFF) SELECT id FROM zoned WHERE tz::date = '2024-01-05';
SET TimeZone = UTC;

-- Joins get a nested loop, and keep the hash join.
SELECT s FROM scans('SELECT id FROM few JOIN ev ON ts::date = day') s WHERE s !~ '^Filter';
SELECT scans('SELECT day, id FROM few LEFT JOIN ev ON ts::date = day');
SET enable_nestloop = off;
SET enable_mergejoin = off;
SELECT scans('SELECT id FROM few JOIN ev ON ts::date = day');
RESET enable_nestloop;
RESET enable_mergejoin;
-- The other table can also supply an argument.
CREATE TABLE office AS SELECT 'Asia/Tokyo' AS zone, date '2024-01-05' AS day;
ANALYZE office;
SELECT s FROM scans('SELECT id FROM office JOIN zoned ON (tz AT TIME ZONE zone)::date = day') s WHERE s !~ '^Filter';
-- A loop over a few wide buckets would read the whole table through the index.
CREATE TABLE shuffled AS SELECT id, x FROM ev WHERE id < 20000 ORDER BY md5(id::text);
CREATE INDEX ON shuffled (x);
CREATE TABLE band AS SELECT generate_series(0, 1)::float8 AS b;
ANALYZE shuffled, band;
SELECT scans('SELECT id FROM band JOIN shuffled ON floor(x / 100) = b');
SELECT s FROM scans('SELECT id FROM band JOIN shuffled ON floor(x * 10) = b') s WHERE s !~ '^Filter';
-- A condition of an outer join removes no row from the preserved side.
SELECT s FROM scans($$SELECT id, day FROM part LEFT JOIN few ON ts::date = '2024-01-05'$$) s WHERE s ~ 'rows';

-- Pruning: while planning, under UNION ALL, at executor start, and for each outer row.
SELECT scans($$SELECT id FROM part WHERE ts::date = '2024-02-07'$$);
SELECT scans($$SELECT id FROM (SELECT id, ts::date AS day FROM part UNION ALL SELECT id, ts::date FROM ev) u
               WHERE day = '2024-02-07'$$);
PREPARE part_on_day(date) AS SELECT id FROM part WHERE ts::date = $1;
SELECT scans($$EXECUTE part_on_day('2024-02-07')$$);
SELECT s FROM scans('SELECT id FROM few JOIN part ON ts::date = day', ', ANALYZE') s WHERE s ~ 'never|rows';
RESET plan_cache_mode;
-- IS NOT NULL beside a range keeps the default partition.
CREATE TABLE rump (x float8) PARTITION BY RANGE (x);
CREATE TABLE rump_low PARTITION OF rump FOR VALUES FROM (0) TO (5);
CREATE TABLE rump_other PARTITION OF rump DEFAULT;
INSERT INTO rump VALUES (1), (5), (7), (NULL);
SELECT scans('SELECT x FROM rump WHERE floor(x) IN (5, 7) AND x IS NOT NULL');

-- What is built on the expression stays in use.
BEGIN;
CREATE INDEX ev_floor ON ev (floor(x));
SELECT scans('SELECT id FROM ev WHERE floor(x) = 3');
ROLLBACK;
BEGIN;
DROP INDEX ev_x;
CREATE INDEX ev_third ON ev (id) WHERE floor(x) = 3;
SELECT scans('SELECT id FROM ev WHERE floor(x) = 3');
ROLLBACK;

-- Estimates are those of the explicit range, whether the filter goes or stays.
SELECT estimate('SELECT id FROM ev WHERE floor(x) BETWEEN 3 AND 40') =
       estimate('SELECT id FROM ev WHERE x >= 3 AND x < 41');
SELECT estimate($$SELECT id FROM ev WHERE ts::date <= current_date - (current_date - '2024-01-31')$$) =
       estimate($$SELECT id FROM ev WHERE ts <= '2024-01-31 23:59:59.999999'$$);

-- CASE and COALESCE.
SELECT scans($$SELECT id FROM ev WHERE CASE WHEN x < 1 THEN 'a' WHEN x < 2 THEN 'b' ELSE 'c' END = 'b'$$);
SELECT scans($$SELECT id FROM ev WHERE CASE WHEN x < 1 THEN 'a' WHEN x < 199 THEN 'b' ELSE 'c' END = 'c'$$);
SELECT scans($$SELECT id FROM ev WHERE CASE floor(x) WHEN 1 THEN 'a' WHEN 2 THEN 'b' END IN ('b', 'z')$$);
SELECT scans('SELECT id FROM ev WHERE floor(coalesce(x, id)) BETWEEN 199 AND 20000');
-- A guarded test is not evaluated outside its arm.
SELECT scans('SELECT id FROM ev WHERE CASE WHEN x > 0 AND x < 1 THEN 1 / x > 10 ELSE false END');
SET plan_cache_mode = force_generic_plan;
PREPARE guarded(int) AS SELECT id FROM ev WHERE CASE WHEN $1 <> 0 THEN id = 100 / $1 ELSE id = 1 END;
SELECT scans('EXECUTE guarded(0)');
RESET plan_cache_mode;

-- Row security and barrier views: the range goes first, and the user's function sees no hidden row.
CREATE ROLE regress_reader;
GRANT USAGE ON SCHEMA placement TO regress_reader;
CREATE VIEW mine WITH (security_barrier) AS SELECT * FROM ev WHERE tenant = 1;
CREATE VIEW my_days AS SELECT id, ts::date AS day FROM mine;
GRANT SELECT ON ev, few, mine, my_days TO regress_reader;
ALTER TABLE ev ENABLE ROW LEVEL SECURITY;
CREATE POLICY one_tenant ON ev USING (tenant = 1);
CREATE FUNCTION peek(tenant int) RETURNS bool STABLE COST 0.0001 LANGUAGE plpgsql AS $$
BEGIN
    ASSERT tenant = 1;
    RETURN true;
END $$;
SET ROLE regress_reader;
SELECT scans($$SELECT id FROM ev WHERE ts::date = '2024-01-05' AND peek(tenant)$$);
SELECT s FROM scans('SELECT id FROM few JOIN ev ON ts::date = day') s WHERE s !~ '^Filter';
SELECT scans($$SELECT id FROM mine WHERE ts::date = '2024-01-05' AND peek(tenant)$$);
SELECT scans($$SELECT id FROM my_days WHERE day = '2024-01-05'$$);
RESET ROLE;
-- Each rescan of a barrier view finds its partition.
CREATE VIEW my_part WITH (security_barrier) AS SELECT * FROM part WHERE id % 2 = 0;
SET enable_indexscan = off;
SELECT day, (SELECT count(*) FROM my_part WHERE ts::date = day) FROM few;
RESET enable_indexscan;

-- A range keeps the EXECUTE check of its function, in a cached plan too.
BEGIN;
SET ROLE regress_reader;
PREPARE third AS SELECT count(*) FROM ev WHERE floor(x) = 3;
EXECUTE third;
RESET ROLE;
REVOKE EXECUTE ON FUNCTION floor(float8) FROM PUBLIC;
SET ROLE regress_reader;
EXECUTE third;
ROLLBACK;

-- Only a plan can call the bound functions.
SELECT caseopt.lower_bound('anything', 1);
SELECT caseopt.upper_bound(NULL, 1);

SET client_min_messages = warning;
DROP SCHEMA placement CASCADE;
DROP ROLE regress_reader;
