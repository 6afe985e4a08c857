\echo Use "ALTER EXTENSION caseopt UPDATE TO '1.1'" to load this file. \quit

-- Tracking.  The functions decide what a role may see.

CREATE FUNCTION caseopt.list_statements()
    RETURNS TABLE (userid oid, dbid oid, queryid bigint,
                   stock_calls bigint, stock_mean_time double precision,
                   caseopt_calls bigint, caseopt_mean_time double precision,
                   speedup double precision, features text[], reason text)
    AS 'MODULE_PATHNAME', 'caseopt_list_statements' LANGUAGE c PARALLEL SAFE;
CREATE VIEW caseopt.statements AS SELECT * FROM caseopt.list_statements();
COMMENT ON FUNCTION caseopt.list_statements IS 'the rows of caseopt.statements';
COMMENT ON VIEW caseopt.statements IS 'the calls and mean milliseconds of each statement, without and with caseopt';

CREATE FUNCTION caseopt.list_advice()
    RETURNS TABLE (relation regclass, column_name name, calls bigint, total_time double precision, command text)
    AS 'MODULE_PATHNAME', 'caseopt_list_advice' LANGUAGE c PARALLEL RESTRICTED ROWS 10;
CREATE VIEW caseopt.advice AS SELECT * FROM caseopt.list_advice() ORDER BY total_time DESC;
COMMENT ON FUNCTION caseopt.list_advice IS 'the rows of caseopt.advice';
COMMENT ON VIEW caseopt.advice IS 'the columns whose ranges found no index, and the command that creates one';

GRANT EXECUTE ON FUNCTION caseopt.list_statements, caseopt.list_advice TO PUBLIC;
GRANT SELECT ON caseopt.statements, caseopt.advice TO PUBLIC;

CREATE FUNCTION caseopt.reset() RETURNS void
    AS 'MODULE_PATHNAME', 'caseopt_reset' LANGUAGE c;
REVOKE ALL ON FUNCTION caseopt.reset FROM PUBLIC;
COMMENT ON FUNCTION caseopt.reset IS 'empties caseopt.statements and caseopt.advice, in every database';

-- Cached plans depend on this function.  Touching it has them made again, with the updated objects.
ALTER FUNCTION caseopt.opaque_out(caseopt.opaque) IMMUTABLE;
