/*
 * target_list.c
 *		Moving expressions of a finished plan across a target list.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "case/exec/target_list.h"

typedef struct Inlining
{
	int varno;
	List *target_list;
} Inlining;

static Node *
inline_mutator(Node *node, void *context)
{
	Inlining *inlining = context;
	Var *var = (Var *) node;

	if (node != NULL && IsA(node, Var) && (int) var->varno == inlining->varno)
		return (Node *) list_nth_node(TargetEntry, inlining->target_list, var->varattno - 1)->expr;
	return expression_tree_mutator(node, inline_mutator, context);
}

Node *
inline_target_list(Node *expr, int varno, List *target_list)
{
	return inline_mutator(expr, &(Inlining){varno, target_list});
}

Var *
append_entry(Expr *expr, int varno, List **target_list)
{
	TargetEntry *entry = makeTargetEntry(expr, list_length(*target_list) + 1, NULL, false);

	*target_list = lappend(*target_list, entry);
	return makeVarFromTargetEntry(varno, entry);
}

/* Two Vars for one column may differ in what they say about it. */
static bool
same_value(const Expr *a, const Expr *b)
{
	if (IsA(a, Var) && IsA(b, Var))
		return ((const Var *) a)->varno == ((const Var *) b)->varno &&
			   ((const Var *) a)->varattno == ((const Var *) b)->varattno &&
			   ((const Var *) a)->vartype == ((const Var *) b)->vartype;
	return equal(a, b);
}

Var *
refer_to_entry(Expr *expr, int varno, List **target_list)
{
	ListCell *lc;

	foreach(lc, *target_list)
	{
		TargetEntry *entry = lfirst(lc);

		if (same_value(entry->expr, expr))
			return makeVar(varno, entry->resno, exprType((Node *) expr), exprTypmod((Node *) expr),
						   exprCollation((Node *) expr), 0);
	}
	return append_entry(expr, varno, target_list);
}

static Node *
refer_mutator(Node *node, void *target_list)
{
	if (node != NULL && IsA(node, Var))
		return (Node *) refer_to_entry((Expr *) node, OUTER_VAR, target_list);
	return expression_tree_mutator(node, refer_mutator, target_list);
}

Node *
refer_to_target_list(Node *expr, List **target_list)
{
	return refer_mutator(expr, (void *) target_list);
}

List *
pass_through(List *target_list, int varno)
{
	List *result = NIL;
	ListCell *lc;

	foreach(lc, target_list)
	{
		TargetEntry *entry = flatCopyTargetEntry(lfirst(lc));

		entry->expr = (Expr *) makeVarFromTargetEntry(varno, entry);
		result = lappend(result, entry);
	}
	return result;
}

bool
is_pass_through(List *target_list, List *below)
{
	ListCell *lc;

	foreach(lc, target_list)
	{
		TargetEntry *entry = lfirst(lc);

		if (!IsA(entry->expr, Var) || ((Var *) entry->expr)->varattno != entry->resno)
			return false;
	}
	return list_length(target_list) == list_length(below);
}

bool
computes_anything(List *target_list)
{
	ListCell *lc;

	foreach(lc, target_list)
		if (!IsA(lfirst_node(TargetEntry, lc)->expr, Var))
			return true;
	return false;
}
