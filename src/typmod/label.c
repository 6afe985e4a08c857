/*
 * label.c
 *		Typmods for the columns of a result, carried past the planner.
 *
 * A prepared statement is described from its analyzed query, and a running one
 * from the top of its plan.  Both get the typmods, but the planner in between
 * sees the stock query, so that indexes and keys match as they always did.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"

#include "typmod/arms.h"
#include "typmod/cast.h"
#include "typmod/label.h"
#include "typmod/unchecked_typmods.h"

/*
 * A Query has no field for an extension, so a label is a RelabelType with this
 * location.  The parser makes no location below -1, and the server takes every
 * negative one as unknown (exprLocation(), parser_errposition()).  On the way
 * to the planner, the plan cache and the rewriter only copy the node, and
 * COPY_LOCATION_FIELD in nodes/copyfuncs.c keeps the value.
 * t/test_typmod_protocol.py fails if it is lost.
 */
#define LABEL_LOCATION (-0x7C0)

/*
 * In a plan, the location of a column that has a label holds the typmod that it
 * had before, as a number below -1.  This converts in both directions.
 */
#define SWAP_TYPMOD_AND_LOCATION(number) (-3 - (number))

static Expr *
label_node(Expr *expr, int32 typmod)
{
	RelabelType *relabel = relabel_expression((Node *) expr, typmod);

	relabel->location = LABEL_LOCATION;
	return (Expr *) relabel;
}

static bool
is_label_node(const Expr *expr)
{
	return IsA(expr, RelabelType) && ((const RelabelType *) expr)->location == LABEL_LOCATION;
}

static List *
append_label(List *labels, AttrNumber column, int32 typmod)
{
	Label *label = palloc(sizeof(Label));

	*label = (Label){column, typmod};
	return lappend(labels, label);
}

pg_attribute_hot const char *
column_name(const TargetEntry *column, List *names)
{
	return column->resno <= list_length(names) ? strVal(list_nth(names, column->resno - 1))
											   : column->resname;
}

pg_attribute_hot List *
labels_infer(Query *query, List *names, bool options, LabelFilter wanted)
{
	Scope scope = {query, NULL};
	List *labels = NIL;
	ListCell *lc;

	foreach(lc, query->targetList)
	{
		TargetEntry *column = lfirst(lc);
		Arms arms;
		Fit fit;

		if (!arms_of_column(&arms, &scope, column) || arms.typmod < 0)
			continue;
		if (options)
			arms_report_conflict(&arms, column_name(column, names));
		if (wanted != NULL && !wanted(query, arms.type))
			continue;

		fit = arms_fit(&arms, arms.typmod);
		if (fit == FIT_PADDED && options && !has_unchecked_typmod(query, arms.type))
			cast_column(query, column, arms.typmod, fit);

		/* A misfit is labelled too, lest folding to one arm give the plan that arm's typmod. */
		labels = append_label(labels, column->resno,
							  fit == FIT_EXACT ? arms.typmod : exprTypmod((Node *) column->expr));
	}
	return labels;
}

pg_attribute_hot void
labels_attach(Query *query, List *labels)
{
	ListCell *lc;

	foreach(lc, labels)
	{
		const Label *label = lfirst(lc);
		TargetEntry *column = get_tle_by_resno(query->targetList, label->column);

		column->expr = label_node(column->expr, label->typmod);
	}
}

pg_attribute_hot List *
labels_detach(Query *query)
{
	List *labels = NIL;
	ListCell *lc;

	foreach(lc, query->targetList)
	{
		TargetEntry *column = lfirst(lc);

		if (is_label_node(column->expr))
		{
			const RelabelType *relabel = (RelabelType *) column->expr;

			labels = append_label(labels, column->resno, relabel->resulttypmod);
			column->expr = relabel->arg;
		}
	}
	return labels;
}

List *
labels_as_declared(List *labels, const Query *query)
{
	ListCell *lc;

	foreach(lc, labels)
	{
		Label *label = lfirst(lc);

		label->typmod =
			exprTypmod((Node *) get_tle_by_resno(query->targetList, label->column)->expr);
	}
	return labels;
}

/* A node that does not project must keep plain Vars. */
static Expr *
with_typmod(Expr *expr, int32 typmod)
{
	int location = SWAP_TYPMOD_AND_LOCATION(exprTypmod((Node *) expr));
	Var *var;

	if (!IsA(expr, Var))
	{
		RelabelType *relabel = relabel_expression((Node *) expr, typmod);

		relabel->location = location;
		return (Expr *) relabel;
	}

	var = (Var *) copyObject(expr);
	var->vartypmod = typmod;
	var->location = location;
	return (Expr *) var;
}

pg_attribute_hot void
labels_apply_to_plan(PlannedStmt *stmt, List *labels)
{
	Plan *top = stmt->planTree;
	ListCell *lc;

	if (labels == NIL)
		return;

	/* The list and its entries may be shared with the node below. */
	top->targetlist = list_copy(top->targetlist);
	foreach(lc, labels)
	{
		const Label *label = lfirst(lc);
		ListCell *cell = list_nth_cell(top->targetlist, label->column - 1);
		TargetEntry *column = flatCopyTargetEntry(lfirst(cell));

		if (exprTypmod((Node *) column->expr) != label->typmod)
			column->expr = with_typmod(column->expr, label->typmod);
		lfirst(cell) = column;
	}
}

List *
labels_as_planned(const PlannedStmt *stmt)
{
	List *labels = NIL;
	ListCell *lc;

	foreach(lc, stmt->planTree->targetlist)
	{
		const TargetEntry *column = lfirst(lc);
		int location = -1;

		if (IsA(column->expr, Var))
			location = ((Var *) column->expr)->location;
		else if (IsA(column->expr, RelabelType))
			location = ((RelabelType *) column->expr)->location;
		if (location < -1)
			labels = append_label(labels, column->resno, SWAP_TYPMOD_AND_LOCATION(location));
	}
	return labels;
}

TupleDesc
labels_apply_to_descriptor(TupleDesc descriptor, List *labels)
{
	TupleDesc copy = CreateTupleDescCopy(descriptor);
	ListCell *lc;

	foreach(lc, labels)
	{
		const Label *label = lfirst(lc);

		TupleDescAttr(copy, label->column - 1)->atttypmod = label->typmod;
	}
	return copy;
}
