-- Registering a rule: who may, what is refused, and how long it lasts.
CREATE SCHEMA register;
SET search_path = register, shared;
CREATE VIEW registered AS SELECT * FROM caseopt.rules WHERE kind <> 'built-in' ORDER BY function::text;

CREATE TABLE t AS SELECT i AS id FROM generate_series(1, 2000) i;
CREATE INDEX ON t (id);
ANALYZE t;
CREATE FUNCTION indexed(statement text) RETURNS bool RETURN plan_has(statement, 'Index Cond');
CREATE FUNCTION tens(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n / 10; END';
PREPARE q AS SELECT count(*), min(id) FROM t WHERE tens(id) = 7;

SELECT kind FROM caseopt.rules WHERE function = 'floor(float8)'::regprocedure;

-- A registration follows its transaction, and so does a cached plan
SELECT indexed('EXECUTE q');
BEGIN;
SELECT caseopt.register_monotonic('tens(int)');
SELECT indexed('EXECUTE q');
SAVEPOINT registered;
SELECT caseopt.unregister('tens(int)');
SELECT indexed('EXECUTE q');
ROLLBACK TO registered;
SELECT indexed('EXECUTE q');
ROLLBACK;
SELECT indexed('EXECUTE q'), (SELECT count(*) FROM registered);

-- Registering again replaces
SELECT caseopt.register_monotonic('tens(int)'), caseopt.register_monotonic('tens(int)');
SELECT *, indexed('EXECUTE q') FROM registered;
EXECUTE q;

-- It lapses when the function changes in a way that can change a result
CREATE FUNCTION survives(change text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    listed bool;
BEGIN
    EXECUTE change;
    listed := EXISTS (SELECT FROM caseopt.rules WHERE kind = 'monotonic');
    RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
    RETURN listed;
END $$;
SELECT change, survives(change) FROM (VALUES
    ('ALTER FUNCTION tens COST 5 PARALLEL SAFE'),
    ('REVOKE ALL ON FUNCTION tens FROM PUBLIC'),
    ('SET quote_all_identifiers = on; CREATE FUNCTION tens(date) RETURNS int RETURN 1'),
    ('ALTER FUNCTION tens STRICT'),
    ('ALTER FUNCTION tens STABLE'),
    ('ALTER FUNCTION tens SET TimeZone = ''UTC'''),
    ('ALTER FUNCTION tens RENAME TO dozens'),
    ('ALTER SCHEMA register RENAME TO register_moved'),
    ('DROP FUNCTION tens'),
    ('DROP FUNCTION tens; CREATE FUNCTION tens(n int) RETURNS int IMMUTABLE RETURN -n')
) v(change);
SELECT indexed('EXECUTE q');
CREATE OR REPLACE FUNCTION tens(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n % 10; END';
SELECT indexed('EXECUTE q'), (SELECT count(*) FROM registered);
EXECUTE q;

-- A body that is stored as a tree counts too, however the connection prints it
CREATE FUNCTION since(d date) RETURNS int IMMUTABLE RETURN d - date '2020-01-31';
SELECT caseopt.register_monotonic('since(date)');
SELECT survives('SET DateStyle = German; SET search_path = ''''; ALTER FUNCTION register.since COST 5'),
       survives('CREATE OR REPLACE FUNCTION since(d date) RETURNS int IMMUTABLE RETURN date ''2020-01-31'' - d');

-- The next change clears away the rows of functions that are gone
DROP FUNCTION since;
SELECT caseopt.unregister('tens(int)');
SELECT count(*) FROM caseopt.registration;

-- Refusals
CREATE FUNCTION dice(int) RETURNS float8 RETURN random();
CREATE FUNCTION local_day(ts timestamptz) RETURNS date STABLE RETURN ts::date;
CREATE FUNCTION constant() RETURNS int IMMUTABLE RETURN 1;
CREATE FUNCTION many(int) RETURNS SETOF int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION abscissa(p point) RETURNS float8 IMMUTABLE RETURN p[0];
CREATE FUNCTION diagonal(x int) RETURNS point IMMUTABLE RETURN point(x, x);
CREATE FUNCTION same(anyelement) RETURNS anyelement IMMUTABLE LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION support(internal) RETURNS internal AS 'caseopt', 'caseopt_type_of' LANGUAGE c;
SELECT caseopt.register_monotonic('dice(int)');
SELECT caseopt.register_monotonic('local_day(timestamptz)');
SELECT caseopt.register_monotonic('constant()');
SELECT caseopt.register_monotonic('many(int)');
SELECT caseopt.register_monotonic('sum(int)');
SELECT caseopt.register_monotonic('abscissa(point)');
SELECT caseopt.register_monotonic('diagonal(int)');
SELECT caseopt.register_monotonic('same(anyelement)');
SELECT caseopt.register_monotonic('tens(int)', 0);
SELECT caseopt.register_monotonic('tens(int)', 2);
SELECT caseopt.register_monotonic('floor(float8)');
SELECT caseopt.register_monotonic(to_regprocedure('missing(int)'));
SELECT caseopt.register_monotonic(0);
SELECT caseopt.register_preimage('dice(int)', 'support(internal)');
SELECT caseopt.register_preimage('abscissa(point)', 'support(internal)');
SELECT caseopt.register_preimage('tens(int)', 'tens(int)');
SELECT caseopt.register_preimage('tens(int)', 'textlike_support(internal)');
SELECT caseopt.unregister('tens(int)');
SELECT caseopt.unregister('floor(float8)');
BEGIN READ ONLY;
SELECT caseopt.register_monotonic('tens(int)');
ROLLBACK;
SELECT count(*) FROM caseopt.registration;

-- An ordinary role cannot register
CREATE ROLE regress_registrar;
GRANT ALL ON SCHEMA register TO regress_registrar;
GRANT SELECT ON t, registered TO regress_registrar;
SET ROLE regress_registrar;
CREATE FUNCTION own(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n / 5; END';
SELECT caseopt.register_monotonic('own(int)');
SELECT caseopt.unregister('own(int)');
RESET ROLE;

-- With a grant it can, for its own functions and without C
GRANT EXECUTE ON FUNCTION caseopt.register_monotonic, caseopt.register_preimage, caseopt.unregister
    TO regress_registrar;
GRANT ALL ON caseopt.registration TO regress_registrar;
SET ROLE regress_registrar;
SELECT caseopt.register_monotonic('own(int)');
SELECT caseopt.register_monotonic('tens(int)');
SELECT caseopt.unregister('tens(int)');
SELECT caseopt.register_preimage('own(int)', 'support(internal)');
UPDATE caseopt.registration SET name = 'tens';
TRUNCATE caseopt.registration;
TABLE registered;
RESET ROLE;

-- Planning needs no privilege on the table, and does not read it each time
BEGIN;
REVOKE ALL ON caseopt.registration FROM PUBLIC, regress_registrar;
SET LOCAL ROLE regress_registrar;
SELECT indexed('SELECT * FROM t WHERE own(id) = 3');
SELECT pg_stat_get_xact_numscans('caseopt.registration'::regclass) AS scans \gset
SELECT indexed('SELECT * FROM t WHERE own(id) = 4'), indexed('SELECT * FROM t WHERE tens(id) = 4');
SELECT pg_stat_get_xact_numscans('caseopt.registration'::regclass) - :scans AS new_scans;
ROLLBACK;

SET ROLE regress_registrar;
SELECT caseopt.unregister('own(int)');
RESET ROLE;

SET client_min_messages = warning;
DROP SCHEMA register CASCADE;
DROP OWNED BY regress_registrar;
DROP ROLE regress_registrar;
