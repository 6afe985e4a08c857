/*
 * label.c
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
#include "utils/lsyscache.h"

#include "planner/label.h"

typedef struct Label
{
	StringInfoData text;
	const char *column_name;
} Label;

static void append_node(Label *label, Node *node, bool is_operand);

static void
append_list(Label *label, List *nodes, const char *separator, bool are_operands)
{
	ListCell *lc;

	foreach(lc, nodes)
	{
		if (foreach_current_index(lc) > 0)
			appendStringInfoString(&label->text, separator);
		append_node(label, lfirst(lc), are_operands);
	}
}

static void
append_constant(Label *label, const Const *constant)
{
	Oid output;
	bool varlena;

	getTypeOutputInfo(constant->consttype, &output, &varlena);
	appendStringInfoString(&label->text, constant->constisnull
											 ? "NULL"
											 : OidOutputFunctionCall(output, constant->constvalue));
}

static void
append_operator(Label *label, const char *name, List *args, bool is_operand)
{
	if (is_operand)
		appendStringInfoChar(&label->text, '(');
	if (list_length(args) == 1)
		appendStringInfoString(&label->text, name);
	append_list(label, args, psprintf(" %s ", name), true);
	if (is_operand)
		appendStringInfoChar(&label->text, ')');
}

static void
append_node(Label *label, Node *node, bool is_operand)
{
	check_stack_depth();

	switch (nodeTag(node))
	{
		case T_Var:
			appendStringInfoString(&label->text, label->column_name);
			break;
		case T_Const:
			append_constant(label, (Const *) node);
			break;
		case T_RelabelType:
			append_node(label, (Node *) ((RelabelType *) node)->arg, is_operand);
			break;
		case T_FuncExpr:
			appendStringInfo(&label->text, "%s(", get_func_name(((FuncExpr *) node)->funcid));
			append_list(label, ((FuncExpr *) node)->args, ", ", false);
			appendStringInfoChar(&label->text, ')');
			break;
		case T_OpExpr:
			append_operator(label, get_opname(((OpExpr *) node)->opno), ((OpExpr *) node)->args,
							is_operand);
			break;
		case T_DistinctExpr:
			append_operator(label, "IS DISTINCT FROM", ((OpExpr *) node)->args, is_operand);
			break;
		case T_BoolExpr:
			append_operator(label, "NOT ", ((BoolExpr *) node)->args, is_operand);
			break;
		case T_ScalarArrayOpExpr:
		{
			const ScalarArrayOpExpr *op = (ScalarArrayOpExpr *) node;

			append_operator(label,
							psprintf("%s %s", get_opname(op->opno), op->useOr ? "ANY" : "ALL"),
							op->args, is_operand);
			break;
		}
		default:
			appendStringInfoChar(&label->text, '?');
			break;
	}
}

char *
label_of_clauses(List *clauses, const char *column_name)
{
	Label label = {.column_name = column_name};

	initStringInfo(&label.text);
	append_list(&label, clauses, " AND ", false);
	return label.text.data;
}
