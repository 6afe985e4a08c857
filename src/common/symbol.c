/*
 * symbol.c
 *		Recognizing another extension's C functions without linking against it.
 *
 * Such a function has no fixed OID, and anyone can take its SQL name.  Only a
 * superuser can bind a function to a library and a symbol.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

#include "common/symbol.h"

static char *
text_column(HeapTuple function, AttrNumber column)
{
	bool isnull;
	Datum value = SysCacheGetAttr(PROCOID, function, column, &isnull);

	return isnull ? "" : TextDatumGetCString(value);
}

char *
function_symbol(Oid function, const char *library)
{
	HeapTuple tuple;
	char *symbol = NULL;

	if (function < FirstNormalObjectId)
		return NULL;

	tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(tuple))
		return NULL;
	if (((Form_pg_proc) GETSTRUCT(tuple))->prolang == ClanguageId &&
		strstr(text_column(tuple, Anum_pg_proc_probin), library) != NULL)
		symbol = text_column(tuple, Anum_pg_proc_prosrc);
	ReleaseSysCache(tuple);
	return symbol;
}
