/*
 * login_settings.c
 *		What a new connection to this database would start with.
 *
 * This connection's own session_preload_libraries does not tell: it dates from
 * its login.  So the sources are read again, in the order that a login uses.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_db_role_setting.h"
#include "catalog/pg_type.h"
#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "common/compat.h"
#include "inspect/login_settings.h"

#define SESSION_PRELOAD "session_preload_libraries"

PG_FUNCTION_INFO_V1(caseopt_warn_unless_preloaded);

/* The array holds strings of the form name=value. */
static char *
find_setting(ArrayType *settings, const char *name)
{
	ArrayIterator iterator = array_create_iterator(settings, 0, NULL);
	Datum setting;
	bool isnull;

	while (array_iterate(iterator, &setting, &isnull))
	{
		char *key;
		char *value;

		if (isnull)
			continue;
		ParseLongOption(TextDatumGetCString(setting), &key, &value);
		if (pg_strcasecmp(key, name) == 0 && value != NULL)
			return pstrdup(value);
	}
	return NULL;
}

static char *
stored_setting(const char *name, Oid database, Oid role)
{
	Relation catalog = table_open(DbRoleSettingRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;
	char *value = NULL;

	ScanKeyInit(&keys[0], Anum_pg_db_role_setting_setdatabase, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(database));
	ScanKeyInit(&keys[1], Anum_pg_db_role_setting_setrole, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(role));
	scan = systable_beginscan(catalog, DbRoleSettingDatidRolidIndexId, true, NULL, lengthof(keys),
							  keys);
	tuple = systable_getnext(scan);
	if (HeapTupleIsValid(tuple))
	{
		bool isnull;
		Datum settings = heap_getattr(tuple, Anum_pg_db_role_setting_setconfig,
									  RelationGetDescr(catalog), &isnull);

		if (!isnull)
			value = find_setting(DatumGetArrayTypeP(settings), name);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return value;
}

/* A role of InvalidOid means all roles, here as in the catalog. */
static char *
role_setting(const char *name, Oid role)
{
	char *value = stored_setting(name, MyDatabaseId, role);

	return value != NULL ? value : stored_setting(name, InvalidOid, role);
}

char *
login_setting(const char *name, Oid role, char **alter)
{
	const char *database = quote_identifier(get_database_name(MyDatabaseId));
	char *value = OidIsValid(role) ? role_setting(name, role) : NULL;

	if (value != NULL)
	{
		*alter = psprintf("ALTER ROLE %s IN DATABASE %s",
						  quote_identifier(GetUserNameFromId(role, false)), database);
		return value;
	}

	*alter = psprintf("ALTER DATABASE %s", database);
	return role_setting(name, InvalidOid);
}

/* The server-wide list.  A connection that began with another has to read the files for it. */
static const char *
server_preload_list(void)
{
	struct config_generic *record = parameter_record(SESSION_PRELOAD);
	ConfigVariable *head = NULL;
	ConfigVariable *tail = NULL;
	const char *list = "";

	if (record->reset_source <= PGC_S_ARGV)
		return parameter_reset_string(record) != NULL ? parameter_reset_string(record) : "";

	ParseConfigFile(ConfigFileName, false, NULL, 0, 0, DEBUG1, &head, &tail);
	ParseConfigFile(PG_AUTOCONF_FILENAME, false, NULL, 0, 0, DEBUG1, &head, &tail);
	for (const ConfigVariable *item = head; item != NULL; item = item->next)
	{
		if (item->name != NULL && pg_strcasecmp(item->name, SESSION_PRELOAD) == 0)
			list = item->value;
	}
	return list;
}

/* A list with bad syntax loads nothing, and comes back empty. */
static List *
split_libraries(const char *list)
{
	List *libraries = NIL;

	return list != NULL && SplitDirectoriesString(pstrdup(list), ',', &libraries) ? libraries : NIL;
}

/* An entry may have a directory and a suffix, as in $libdir/caseopt.so. */
static bool
lists_caseopt(List *libraries)
{
	ListCell *lc;

	foreach(lc, libraries)
	{
		const char *separator = last_dir_separator(lfirst(lc));
		const char *file = separator != NULL ? separator + 1 : lfirst(lc);

		if (strcmp(pnstrdup(file, strcspn(file, ".")), "caseopt") == 0)
			return true;
	}
	return false;
}

static char *
command_adding_caseopt(const char *alter, const char *parameter, List *libraries)
{
	StringInfoData command;
	ListCell *lc;

	initStringInfo(&command);
	appendStringInfo(&command, "%s SET %s = ", alter, parameter);
	foreach(lc, libraries)
	{
		const char *library = lfirst(lc);

		if (library[0] != '\0')
			appendStringInfo(&command, "%s, ", quote_literal_cstr(library));
	}
	appendStringInfoString(&command, "'caseopt';");
	return command.data;
}

char *
preload_command(Oid role)
{
	char *alter;
	const char *list = login_setting(SESSION_PRELOAD, role, &alter);
	List *libraries = split_libraries(list != NULL ? list : server_preload_list());

	if (lists_caseopt(libraries) || lists_caseopt(split_libraries(shared_preload_libraries_string)))
		return NULL;
	return command_adding_caseopt(alter, SESSION_PRELOAD, libraries);
}

char *
shared_preload_command(void)
{
	return command_adding_caseopt("ALTER SYSTEM", "shared_preload_libraries",
								  split_libraries(shared_preload_libraries_string));
}

/* Exists as an SQL function only while the extension's script runs. */
Datum
caseopt_warn_unless_preloaded(PG_FUNCTION_ARGS)
{
	char *command = preload_command(InvalidOid);

	if (command == NULL)
		command = preload_command(GetSessionUserId());
	if (command != NULL)
		ereport(WARNING, (errcode(ERRCODE_WARNING),
						  errmsg("caseopt is not preloaded, so new connections will not use it"),
						  errdetail("It is active in this connection. For the others, run this "
									"command or add it to shared_preload_libraries."),
						  errhint("%s", command)));
	PG_RETURN_VOID();
}
