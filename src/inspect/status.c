/*
 * status.c
 *		caseopt.status(), which answers "why is nothing happening?".
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_extension.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "common/extension.h"
#include "common/settings.h"
#include "inspect/login_settings.h"

PG_FUNCTION_INFO_V1(caseopt_status);

static const struct
{
	const char *name;
	const bool *value;
} switches[] = {
	{"caseopt.enabled", &caseopt_enabled},
	{"caseopt.enable_preimage", &caseopt_enable_preimage},
	{"caseopt.enable_order", &caseopt_enable_order},
	{"caseopt.enable_skip_scan", &caseopt_enable_skip_scan},
	{"caseopt.enable_case_node", &caseopt_enable_case_node},
	{"caseopt.enable_case_lookup", &caseopt_enable_case_lookup},
	{"caseopt.enable_batch_join", &caseopt_enable_batch_join},
};

static Datum
installed_version(bool *isnull)
{
	Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	Datum version = (Datum) 0;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum("caseopt"));
	scan = systable_beginscan(catalog, ExtensionNameIndexId, true, NULL, 1, &key);
	tuple = systable_getnext(scan);
	*isnull = true;
	if (HeapTupleIsValid(tuple))
		version = heap_getattr(heap_copytuple(tuple), Anum_pg_extension_extversion,
							   RelationGetDescr(catalog), isnull);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return version;
}

static void
append_step(StringInfo hint, const char *step)
{
	appendStringInfo(hint, "%s%s", hint->len > 0 ? " " : "", step);
}

static void
append_switch_steps(StringInfo hint, const char *name, bool is_on, const char *on)
{
	char *alter;
	char *at_login = login_setting(name, GetSessionUserId(), &alter);
	bool starts_on;

	if (at_login != NULL && parse_bool(at_login, &starts_on) && !starts_on)
		append_step(hint, psprintf("%s SET %s = %s;", alter, name, on));
	if (!is_on)
		append_step(hint, psprintf("SET %s = %s;", name, on));
}

Datum
caseopt_status(PG_FUNCTION_ARGS)
{
	char *preload = preload_command(GetSessionUserId());
	TupleDesc columns;
	Datum values[4];
	bool nulls[4] = {false};
	StringInfoData hint;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");

	/* The command repeats the preload list, which not every role may read. */
	initStringInfo(&hint);
	if (preload != NULL && has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_SETTINGS))
		append_step(&hint, preload);
	else if (preload != NULL)
		append_step(&hint, "Ask a superuser to add caseopt to session_preload_libraries.");
	for (size_t i = 0; i < lengthof(switches); i++)
		append_switch_steps(&hint, switches[i].name, *switches[i].value, "on");
	append_switch_steps(&hint, "caseopt.keep_typmod", caseopt_keep_typmod != KEEP_TYPMOD_OFF,
						"extensions");
	if (caseopt_observe)
		append_step(&hint, "SET caseopt.observe = off;");

	values[0] = installed_version(&nulls[0]);
	if (!nulls[0] && strcmp(TextDatumGetCString(values[0]), EXTENSION_VERSION) != 0)
		append_step(&hint, "ALTER EXTENSION caseopt UPDATE;");

	values[1] = BoolGetDatum(caseopt_enabled);
	values[2] = BoolGetDatum(preload == NULL);
	values[3] = CStringGetTextDatum(hint.data);
	nulls[3] = hint.len == 0;
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls)));
}
