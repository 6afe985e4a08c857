-- Every later test is a new connection, which needs the library preloaded.
SELECT current_database() AS db \gset
ALTER DATABASE :"db" SET session_preload_libraries = 'caseopt';
\connect
CREATE EXTENSION caseopt;
SELECT extname, extnamespace::regnamespace FROM pg_extension WHERE extname = 'caseopt';
