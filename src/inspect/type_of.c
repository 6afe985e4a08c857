/*
 * type_of.c
 *		caseopt.type_of(), which reads its argument's typmod as any C function can.
 */
#include "postgres.h"

#include "fmgr.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"

PG_FUNCTION_INFO_V1(caseopt_type_of);

Datum
caseopt_type_of(PG_FUNCTION_ARGS)
{
	Node *call = fcinfo->flinfo->fn_expr;
	Node *argument;

	if (call == NULL || !IsA(call, FuncExpr))
		PG_RETURN_NULL();

	argument = linitial(((FuncExpr *) call)->args);
	PG_RETURN_TEXT_P(
		cstring_to_text(format_type_with_typemod(exprType(argument), exprTypmod(argument))));
}
