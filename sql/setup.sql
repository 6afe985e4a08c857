-- Every later test is a new connection, which needs the library preloaded.
SELECT current_database() AS db \gset
ALTER DATABASE :"db" SET session_preload_libraries = 'caseopt';
\connect
CREATE EXTENSION caseopt;
SELECT extname, extnamespace::regnamespace FROM pg_extension WHERE extname = 'caseopt';

-- What the tests share.  Each that needs it has this schema second in its search_path.
CREATE SCHEMA shared;
GRANT USAGE ON SCHEMA shared TO PUBLIC;
SET search_path = shared;

-- Stock is this server with a setting turned off.  A query's one value, with that setting on or off.
CREATE FUNCTION value_with(setting text, enabled bool, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    before text := current_setting(setting);
    result text;
BEGIN
    PERFORM set_config(setting, enabled::text, true);
    EXECUTE query INTO result;
    PERFORM set_config(setting, before, true);
    RETURN result;
END $$;
CREATE FUNCTION value_is_stock(setting text, query text) RETURNS bool LANGUAGE sql
    RETURN value_with(setting, true, query) = value_with(setting, false, query);

-- The same for any statement's rows, which come through a cursor.  Whatever it changes is rolled back.
CREATE FUNCTION rows_with(setting text, enabled bool, statement text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    result text[] := '{}';
    r record;
BEGIN
    PERFORM set_config(setting, enabled::text, true);
    FOR r IN EXECUTE statement LOOP
        result := result || r::text;
    END LOOP;
    RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
    RETURN result;
END $$;

CREATE FUNCTION plan_lines(query text, options text DEFAULT 'COSTS OFF') RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE format('EXPLAIN (%s) %s', options, query) LOOP
        RETURN NEXT line;
    END LOOP;
END $$;
CREATE FUNCTION plan_has(query text, pattern text) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
    RETURN plan ~ pattern;
END $$;

-- The type of a relation's column c.
CREATE FUNCTION type_in(relation text) RETURNS text LANGUAGE sql
    RETURN (SELECT format_type(atttypid, atttypmod) FROM pg_attribute
            WHERE attrelid = relation::regclass AND attname = 'c');
