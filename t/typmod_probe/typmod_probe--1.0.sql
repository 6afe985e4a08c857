\echo Use "CREATE EXTENSION typmod_probe" to load this file. \quit

CREATE FUNCTION length_limit(value varchar) RETURNS int
    AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION length_limit IS 'the declared length of the argument, or NULL';

SET LOCAL check_function_bodies = on;
CREATE VIEW from_script AS SELECT COALESCE('a'::varchar(5), NULL) AS c;
COMMENT ON VIEW from_script IS 'a view that must have the same type with and without caseopt';
