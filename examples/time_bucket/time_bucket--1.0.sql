\echo Use "CREATE EXTENSION time_bucket" to load this file. \quit

CREATE FUNCTION time_bucket(width interval, ts timestamptz) RETURNS timestamptz
    AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION time_bucket(interval, timestamptz)
    IS 'the start of the bucket that holds the time, counting from 2000-01-01 UTC';

CREATE FUNCTION time_bucket_preimage(internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION time_bucket_preimage(internal) IS 'the times that time_bucket() sends into given buckets';

SELECT caseopt.register_preimage('time_bucket(interval, timestamptz)', 'time_bucket_preimage(internal)');
