/*
 * identity.c
 *		Naming a function in a way that survives a dump and an upgrade.
 *
 * Neither keeps a function's OID, and pg_upgrade refuses a table with a
 * regprocedure column.  So a registration holds the signature as text, and a
 * hash of the definition by which it lapses when the function changes.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_proc.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

#include "preimage/registration/identity.h"

/* The settings that change how names and constants are printed. */
static const char *const fixed_settings[][2] = {
	{"search_path", "pg_catalog"}, {"quote_all_identifiers", "off"},
	{"DateStyle", "ISO, YMD"},	   {"IntervalStyle", "postgres"},
	{"TimeZone", "GMT"},		   {"extra_float_digits", "1"},
	{"bytea_output", "hex"},	   {"standard_conforming_strings", "on"},
	{"lc_monetary", "C"},
};

/* Returns the level to give AtEOXact_GUC().  An error restores the settings by itself. */
static int
fix_settings(void)
{
	int level = NewGUCNestLevel();

	for (size_t i = 0; i < lengthof(fixed_settings); i++)
		(void) set_config_option(fixed_settings[i][0], fixed_settings[i][1], PGC_USERSET,
								 PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return level;
}

FunctionName
identity_name(Oid function)
{
	int level = fix_settings();
	FunctionName name = {get_func_name(function), format_procedure_qualified(function)};

	AtEOXact_GUC(true, level);
	return name;
}

List *
identity_namesakes(const char *name)
{
	CatCList *list = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
	List *functions = NIL;

	for (int i = 0; i < list->n_members; i++)
		functions =
			lappend_oid(functions, ((Form_pg_proc) GETSTRUCT(&list->members[i]->tuple))->oid);
	ReleaseSysCacheList(list);
	return functions;
}

Oid
identity_resolve(FunctionName name)
{
	ListCell *lc;

	foreach(lc, identity_namesakes(name.name))
		if (strcmp(identity_name(lfirst_oid(lc)).signature, name.signature) == 0)
			return lfirst_oid(lc);
	return InvalidOid;
}

/* The terminator keeps neighbouring fields apart. */
static void
append_field(StringInfo definition, const char *field)
{
	appendBinaryStringInfo(definition, field, (int) strlen(field) + 1);
}

static void
append_column(StringInfo definition, HeapTuple tuple, AttrNumber column, Oid output_function)
{
	bool isnull;
	Datum value = SysCacheGetAttr(PROCOID, tuple, column, &isnull);

	append_field(definition, isnull ? "" : OidOutputFunctionCall(output_function, value));
}

/* Leaves out what cannot change a result, such as the cost, the owner and the privileges. */
static void
append_definition(StringInfo definition, Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Form_pg_proc proc;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	proc = (Form_pg_proc) GETSTRUCT(tuple);

	appendStringInfo(definition, "%c%c%d%d%d", proc->prokind, proc->provolatile, proc->proisstrict,
					 proc->prosecdef, proc->proretset);
	append_field(definition, format_type_be_qualified(proc->prorettype));
	append_field(definition, get_language_name(proc->prolang, false));
	append_column(definition, tuple, Anum_pg_proc_prosrc, F_TEXTOUT);
	append_column(definition, tuple, Anum_pg_proc_probin, F_TEXTOUT);
	append_column(definition, tuple, Anum_pg_proc_proargnames, F_ARRAY_OUT);
	append_column(definition, tuple, Anum_pg_proc_proconfig, F_ARRAY_OUT);

	/* A body in the standard's syntax is stored as a tree, which is full of OIDs. */
	if (!heap_attisnull(tuple, Anum_pg_proc_prosqlbody, NULL))
		append_field(definition, TextDatumGetCString(DirectFunctionCall1(
									 pg_get_function_sqlbody, ObjectIdGetDatum(function))));
	ReleaseSysCache(tuple);
}

bytea *
identity_digest(Oid function, Oid support)
{
	int level = fix_settings();
	StringInfoData definition;
	text *bytes;

	initStringInfo(&definition);
	append_definition(&definition, function);
	if (OidIsValid(support))
		append_definition(&definition, support);
	AtEOXact_GUC(true, level);

	bytes = cstring_to_text_with_len(definition.data, definition.len);
	return DatumGetByteaP(DirectFunctionCall1(sha256_bytea, PointerGetDatum(bytes)));
}
