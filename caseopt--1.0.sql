\echo Use "CREATE EXTENSION caseopt" to load this file. \quit

-- The schema's owner could replace anything in it.
DO $$
BEGIN
    IF NOT (SELECT r.rolsuper
            FROM pg_catalog.pg_namespace n JOIN pg_catalog.pg_roles r ON r.oid = n.nspowner
            WHERE n.nspname = 'caseopt') THEN
        RAISE EXCEPTION 'schema "caseopt" already exists and is not owned by a superuser'
            USING ERRCODE = 'insufficient_privilege',
                  HINT = 'Rename or drop the schema, or give it to a superuser.';
    END IF;
END
$$;

GRANT USAGE ON SCHEMA caseopt TO PUBLIC;

-- What plans call

CREATE TYPE caseopt.opaque;
CREATE FUNCTION caseopt.opaque_in(cstring) RETURNS caseopt.opaque
    AS 'MODULE_PATHNAME', 'caseopt_opaque_in' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION caseopt.opaque_out(caseopt.opaque) RETURNS cstring
    AS 'MODULE_PATHNAME', 'caseopt_opaque_out' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE caseopt.opaque (
    INPUT = caseopt.opaque_in, OUTPUT = caseopt.opaque_out,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = plain);
COMMENT ON TYPE caseopt.opaque IS 'data that the planner hands to the functions in a plan';
COMMENT ON FUNCTION caseopt.opaque_in IS 'refuses all input';
COMMENT ON FUNCTION caseopt.opaque_out IS 'the label that EXPLAIN shows';

-- The planner gives each call the type of the column that it bounds.
CREATE FUNCTION caseopt.lower_bound(filter caseopt.opaque, VARIADIC "any") RETURNS "any"
    AS 'MODULE_PATHNAME', 'caseopt_lower_bound' LANGUAGE c STABLE PARALLEL SAFE;
CREATE FUNCTION caseopt.upper_bound(filter caseopt.opaque, VARIADIC "any") RETURNS "any"
    AS 'MODULE_PATHNAME', 'caseopt_upper_bound' LANGUAGE c STABLE PARALLEL SAFE;
GRANT EXECUTE ON FUNCTION caseopt.lower_bound, caseopt.upper_bound TO PUBLIC;
COMMENT ON FUNCTION caseopt.lower_bound IS 'in a plan: no smaller column value passes the filter';
COMMENT ON FUNCTION caseopt.upper_bound IS 'in a plan: no greater column value passes the filter';

CREATE FUNCTION caseopt.case_match(keys caseopt.opaque, operand "any") RETURNS boolean
    AS 'MODULE_PATHNAME', 'caseopt_case_match' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION caseopt.case_before(caseopt.opaque, arm integer) RETURNS boolean
    AS 'MODULE_PATHNAME', 'caseopt_case_before' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION caseopt.case_result(constants caseopt.opaque, type anyelement) RETURNS anyelement
    AS 'MODULE_PATHNAME', 'caseopt_case_result' LANGUAGE c IMMUTABLE PARALLEL SAFE;
GRANT EXECUTE ON FUNCTION caseopt.case_match, caseopt.case_before, caseopt.case_result TO PUBLIC;
COMMENT ON FUNCTION caseopt.case_match IS 'in a plan: looks up the arm of a CASE that has this key';
COMMENT ON FUNCTION caseopt.case_before IS 'in a plan: whether the arm just found precedes this one';
COMMENT ON FUNCTION caseopt.case_result IS 'in a plan: the constant result of the arm just found';

-- Inspection

CREATE FUNCTION caseopt.explain(query text)
    RETURNS TABLE (kind text, expression text, applied boolean, detail text)
    AS 'MODULE_PATHNAME', 'caseopt_explain' LANGUAGE c STRICT ROWS 10;
GRANT EXECUTE ON FUNCTION caseopt.explain TO PUBLIC;
COMMENT ON FUNCTION caseopt.explain IS 'what caseopt does with each filter and CASE of a query, and why';

CREATE FUNCTION caseopt.type_of("any") RETURNS text
    AS 'MODULE_PATHNAME', 'caseopt_type_of' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION caseopt.type_of IS 'the type of the argument, with its typmod';
