/*
 * decision_text.c
 *		The SQL text of an expression from inside the planner or a plan.
 *
 * The server deparses such expressions only for EXPLAIN, which knows the way
 * from each node up to the top of the plan.  Here an expression is first
 * reduced to table columns and to placeholders for what is computed elsewhere.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "common/decision.h"
#include "common/guarded.h"

typedef struct Deparse
{
	List *rtable; /* that the expression's Vars refer to */
	Plan *plan;	  /* that its OUTER, INNER and INDEX Vars belong to */
	List *used;	  /* the entries of rtable that it uses */
	Node *expr;
	char *text;
} Deparse;

static Node *reduce(Node *node, Deparse *deparse);

static Node *
placeholder(const char *text)
{
	return (Node *) makeConst(UNKNOWNOID, -1, InvalidOid, -2, CStringGetDatum(text), false, false);
}

static Plan *
outer_plan_of(Plan *plan)
{
	if (IsA(plan, Append))
		return linitial(((Append *) plan)->appendplans);
	if (IsA(plan, MergeAppend))
		return linitial(((MergeAppend *) plan)->mergeplans);
	return outerPlan(plan);
}

static List *
scan_targets_of(Plan *plan)
{
	if (IsA(plan, IndexOnlyScan))
		return ((IndexOnlyScan *) plan)->indextlist;
	if (IsA(plan, ForeignScan))
		return ((ForeignScan *) plan)->fdw_scan_tlist;
	return IsA(plan, CustomScan) ? ((CustomScan *) plan)->custom_scan_tlist : NIL;
}

/* Follows a reference to another node's output down to what computes it. */
static Node *
reduce_reference(const Var *var, Deparse *deparse)
{
	Plan *plan = deparse->plan;
	Plan *source = var->varno == OUTER_VAR	 ? outer_plan_of(plan)
				   : var->varno == INNER_VAR ? innerPlan(plan)
											 : plan;
	const TargetEntry *target = NULL;
	Node *result;

	if (source != NULL)
		target = get_tle_by_resno(source == plan ? scan_targets_of(plan) : source->targetlist,
								  var->varattno);
	if (target == NULL)
		return placeholder("(column)");

	deparse->plan = source;
	result = reduce((Node *) target->expr, deparse);
	deparse->plan = plan;
	return result;
}

/* Naming the columns of a thousand partitions for each decision would take too long. */
static Node *
reduce_column(const Var *var, Deparse *deparse)
{
	RangeTblEntry *rte = rt_fetch(var->varno, deparse->rtable);
	int position = 0;

	if (rte->rtekind == RTE_JOIN ||
		(rte->rtekind != RTE_RELATION && var->varattno > list_length(rte->eref->colnames)))
		return placeholder("(column)");

	deparse->used = list_append_unique_ptr(deparse->used, rte);
	while (list_nth(deparse->used, position) != rte)
		position++;
	return (Node *) makeVar(position + 1, var->varattno, var->vartype, var->vartypmod,
							var->varcollid, 0);
}

static Node *
reduce(Node *node, Deparse *deparse)
{
	if (node == NULL)
		return NULL;

	switch (nodeTag(node))
	{
		case T_Var:
			if (IS_SPECIAL_VARNO(((Var *) node)->varno))
				return reduce_reference((Var *) node, deparse);
			return reduce_column((Var *) node, deparse);
		case T_PlaceHolderVar:
			return reduce((Node *) ((PlaceHolderVar *) node)->phexpr, deparse);
		case T_Param:
			if (((Param *) node)->paramkind == PARAM_EXTERN)
				return node;
			return placeholder("(subquery or outer column)");
		case T_SubPlan:
		case T_AlternativeSubPlan:
			return placeholder("(subquery)");
		case T_WindowFunc:
			return placeholder(
				psprintf("(%s over a window)", get_func_name(((WindowFunc *) node)->winfnoid)));
		default:
			return expression_tree_mutator(node, reduce, deparse);
	}
}

static void
deparse_reduced(void *arg)
{
	Deparse *deparse = arg;
	Node *expr = reduce(deparse->expr, deparse);
	PlannedStmt *stmt = makeNode(PlannedStmt);
	List *context;

	stmt->rtable = deparse->used;
	context =
		deparse_context_for_plan_tree(stmt, select_rtable_names_for_explain(stmt->rtable, NULL));
	deparse->text = deparse_expression(expr, context, list_length(deparse->used) > 1, false);
}

/* Logging a decision must not fail the query, and a field of a record can defeat deparsing. */
static char *
text_of(List *rtable, Plan *plan, Node *expr)
{
	Deparse deparse = {rtable, plan, NIL, expr, "(expression)"};

	if (!decision_text_wanted())
		return "";
	(void) guarded_call(deparse_reduced, &deparse);
	return deparse.text;
}

char *
decision_plan_text(PlannedStmt *stmt, Plan *plan, Node *expr)
{
	return text_of(stmt->rtable, plan, expr);
}

char *
decision_clause_text(PlannerInfo *root, Node *clause)
{
	return text_of(root->parse->rtable, NULL, clause);
}
