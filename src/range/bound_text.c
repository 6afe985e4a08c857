/*
 * bound_text.c
 *		The short text by which EXPLAIN shows what a run-time bound is for.
 *
 *		date_trunc(day, ts) = ?
 *
 * It stands inside a quoted literal, where the casts and doubled quotes of
 * real SQL would hide what it says.  It is also made for every plan, whether
 * or not anyone looks, and this is much cheaper than deparsing.
 */
#include "postgres.h"

#include "fmgr.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "range/bound_text.h"

typedef struct BoundText
{
	StringInfoData text;
	const char *column_name;
} BoundText;

static void append_node(BoundText *out, Node *node, bool is_operand);

static void
append_list(BoundText *out, List *nodes, const char *separator, bool are_operands)
{
	ListCell *lc;

	foreach(lc, nodes)
	{
		if (foreach_current_index(lc) > 0)
			appendStringInfoString(&out->text, separator);
		append_node(out, lfirst(lc), are_operands);
	}
}

static void
append_constant(BoundText *out, const Const *constant)
{
	Oid output;
	bool varlena;

	getTypeOutputInfo(constant->consttype, &output, &varlena);
	appendStringInfoString(&out->text, constant->constisnull
										   ? "NULL"
										   : OidOutputFunctionCall(output, constant->constvalue));
}

static void
append_operator(BoundText *out, const char *name, List *args, bool is_operand)
{
	if (is_operand)
		appendStringInfoChar(&out->text, '(');
	if (list_length(args) == 1)
		appendStringInfoString(&out->text, name);
	append_list(out, args, psprintf(" %s ", name), true);
	if (is_operand)
		appendStringInfoChar(&out->text, ')');
}

static void
append_node(BoundText *out, Node *node, bool is_operand)
{
	check_stack_depth();

	switch (nodeTag(node))
	{
		case T_Var:
			appendStringInfoString(&out->text, out->column_name);
			break;
		case T_Const:
			append_constant(out, (Const *) node);
			break;
		case T_RelabelType:
			append_node(out, (Node *) ((RelabelType *) node)->arg, is_operand);
			break;
		case T_CoerceViaIO:
			append_node(out, (Node *) ((CoerceViaIO *) node)->arg, true);
			appendStringInfo(&out->text, "::%s", format_type_be(exprType(node)));
			break;
		case T_FuncExpr:
			appendStringInfo(&out->text, "%s(", get_func_name(((FuncExpr *) node)->funcid));
			append_list(out, ((FuncExpr *) node)->args, ", ", false);
			appendStringInfoChar(&out->text, ')');
			break;
		case T_OpExpr:
			append_operator(out, get_opname(((OpExpr *) node)->opno), ((OpExpr *) node)->args,
							is_operand);
			break;
		case T_DistinctExpr:
			append_operator(out, "IS DISTINCT FROM", ((OpExpr *) node)->args, is_operand);
			break;
		case T_BoolExpr:
			append_operator(out, "NOT ", ((BoolExpr *) node)->args, is_operand);
			break;
		case T_ScalarArrayOpExpr:
		{
			const ScalarArrayOpExpr *op = (ScalarArrayOpExpr *) node;

			append_operator(out, psprintf("%s %s", get_opname(op->opno), op->useOr ? "ANY" : "ALL"),
							op->args, is_operand);
			break;
		}
		default:
			appendStringInfoChar(&out->text, '?');
			break;
	}
}

char *
bound_text(List *clauses, const char *column_name)
{
	BoundText out = {.column_name = column_name};

	initStringInfo(&out.text);
	append_list(&out, clauses, " AND ", false);
	return out.text.data;
}
