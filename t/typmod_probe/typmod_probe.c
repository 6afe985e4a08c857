/*
 * typmod_probe.c
 *		A C function that reads the typmod of its argument.
 */
#include "postgres.h"

#include "fmgr.h"
#include "nodes/nodeFuncs.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(length_limit);

Datum
length_limit(PG_FUNCTION_ARGS)
{
	int32 typmod = exprTypmod(linitial(castNode(FuncExpr, fcinfo->flinfo->fn_expr)->args));

	if (typmod < 0)
		PG_RETURN_NULL();
	PG_RETURN_INT32(typmod - VARHDRSZ);
}
