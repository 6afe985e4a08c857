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

-- Rules

CREATE TABLE caseopt.registration (
    name text NOT NULL,
    signature text NOT NULL,
    support_name text,
    support_signature text,
    argument integer CHECK (argument >= 1),
    digest bytea NOT NULL,
    by_extension boolean NOT NULL,
    PRIMARY KEY (signature, by_extension),
    CONSTRAINT one_kind CHECK ((argument IS NULL) = (support_name IS NOT NULL)
                               AND (argument IS NULL) = (support_signature IS NOT NULL))
) USING heap;
COMMENT ON TABLE caseopt.registration IS 'the registered rules as they are stored, lapsed ones too; see caseopt.rules';
SELECT pg_catalog.pg_extension_config_dump('caseopt.registration', 'WHERE NOT by_extension');

CREATE FUNCTION caseopt.registration_changing() RETURNS trigger
    AS 'MODULE_PATHNAME', 'caseopt_registration_changing' LANGUAGE c;
CREATE TRIGGER changing BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON caseopt.registration
    EXECUTE FUNCTION caseopt.registration_changing();
ALTER TABLE caseopt.registration ENABLE ALWAYS TRIGGER changing;
COMMENT ON FUNCTION caseopt.registration_changing IS 'lets only a superuser change registrations directly, and tells all connections';
COMMENT ON TRIGGER changing ON caseopt.registration IS 'guards and announces changes made in SQL, as by a restore';

CREATE FUNCTION caseopt.register_preimage(function regprocedure, support regprocedure) RETURNS void
    AS 'MODULE_PATHNAME', 'caseopt_register_preimage' LANGUAGE c;
CREATE FUNCTION caseopt.register_monotonic(function regprocedure, argument integer DEFAULT 1) RETURNS void
    AS 'MODULE_PATHNAME', 'caseopt_register_monotonic' LANGUAGE c;
CREATE FUNCTION caseopt.unregister(function regprocedure) RETURNS void
    AS 'MODULE_PATHNAME', 'caseopt_unregister' LANGUAGE c;
REVOKE ALL ON FUNCTION caseopt.register_preimage, caseopt.register_monotonic, caseopt.unregister FROM PUBLIC;
COMMENT ON FUNCTION caseopt.register_preimage IS 'attaches a rule written in C to a function';
COMMENT ON FUNCTION caseopt.register_monotonic IS 'declares that an immutable function never decreases as one argument grows';
COMMENT ON FUNCTION caseopt.unregister IS 'removes the registered rule of a function';

CREATE FUNCTION caseopt.list_rules(OUT function regprocedure, OUT kind text, OUT argument integer, OUT support regprocedure)
    RETURNS SETOF record AS 'MODULE_PATHNAME', 'caseopt_list_rules' LANGUAGE c STABLE PARALLEL SAFE ROWS 100;
CREATE VIEW caseopt.rules AS SELECT * FROM caseopt.list_rules();
COMMENT ON FUNCTION caseopt.list_rules IS 'the rows of caseopt.rules';
COMMENT ON VIEW caseopt.rules IS 'the functions whose filters can become ranges, built-in and registered';

-- pg_dump reads the table as whoever runs it.
GRANT SELECT ON caseopt.registration, caseopt.rules TO PUBLIC;
GRANT EXECUTE ON FUNCTION caseopt.list_rules TO PUBLIC;

-- Inspection

CREATE FUNCTION caseopt.explain(query text)
    RETURNS TABLE (kind text, expression text, applied boolean, detail text)
    AS 'MODULE_PATHNAME', 'caseopt_explain' LANGUAGE c STRICT ROWS 10;
GRANT EXECUTE ON FUNCTION caseopt.explain TO PUBLIC;
COMMENT ON FUNCTION caseopt.explain IS 'what caseopt does with each filter and CASE of a query, and why';

CREATE FUNCTION caseopt.type_of("any") RETURNS text
    AS 'MODULE_PATHNAME', 'caseopt_type_of' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION caseopt.type_of IS 'the type of the argument, with its typmod';

CREATE FUNCTION caseopt.status(OUT version text, OUT enabled boolean, OUT preloaded boolean, OUT hint text)
    AS 'MODULE_PATHNAME', 'caseopt_status' LANGUAGE c STABLE PARALLEL RESTRICTED;
COMMENT ON FUNCTION caseopt.status IS 'whether caseopt acts here and in new connections, and the command that fixes it';
GRANT EXECUTE ON FUNCTION caseopt.type_of, caseopt.status TO PUBLIC;

CREATE FUNCTION caseopt.warn_unless_preloaded() RETURNS void
    AS 'MODULE_PATHNAME', 'caseopt_warn_unless_preloaded' LANGUAGE c;
SELECT caseopt.warn_unless_preloaded();
DROP FUNCTION caseopt.warn_unless_preloaded();
