/*
 * checks.c
 *		What keeps an expression or a scan out of the CASE nodes.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/rel.h"

#include "case/engine/compile.h"
#include "case/plan/placement.h"

/* If kernels defer more of the rows, the node is no faster than the interpreter alone. */
#define MAX_DEFERRED_SHARE 0.7

static bool
find_case(Node *node, void *coalesce_too)
{
	if (node == NULL || IsA(node, Var))
		return false;
	return IsA(node, CaseExpr) || (IsA(node, Aggref) && ((Aggref *) node)->aggfilter != NULL) ||
		   (IsA(node, CoalesceExpr) && *(bool *) coalesce_too) ||
		   expression_tree_walker(node, find_case, coalesce_too);
}

/* A FILTER clause counts as a CASE. */
bool
contains_case(Node *expr)
{
	return find_case(expr, &(bool){false});
}

bool
contains_conditional(Node *expr)
{
	return find_case(expr, &(bool){true});
}

const char *
expression_obstacle(Node *expr)
{
	if (contain_subplans(expr))
		return "a subquery is evaluated for each row";
	if (contain_volatile_functions(expr))
		return "a volatile function is called for each row";
	return NULL;
}

static bool
needs_whole_tuple(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varattno <= 0;
	return IsA(node, CurrentOfExpr) || expression_tree_walker(node, needs_whole_tuple, context);
}

/* The planner holds a lock on it. */
static Relation
open_scanned(const Place *place, const Plan *scan)
{
	Index relid = ((const Scan *) scan)->scanrelid;

	return table_open(rt_fetch(relid, place->statement->stmt->rtable)->relid, NoLock);
}

/* Can a node read this scan's pages, and take over its filter and its target list? */
const char *
page_reading_obstacle(const Place *place, const Plan *scan)
{
	Node *expressions = (Node *) list_make2(scan->targetlist, scan->qual);
	Relation relation = open_scanned(place, scan);
	bool is_heap = relation->rd_tableam == GetHeapamTableAmRoutine();

	table_close(relation, NoLock);
	if (!is_heap)
		return "the table's access method is not heap";
	if (needs_whole_tuple(expressions, NULL))
		return "the scan reads a system column or a whole row";
	return expression_obstacle(expressions);
}

double
rows_examined(const Place *place, const Plan *plan)
{
	Relation relation;
	double rows;

	if (!IsA(plan, SeqScan) || plan->qual == NIL)
		return plan->plan_rows;

	relation = open_scanned(place, plan);
	rows = Max(relation->rd_rel->reltuples, plan->plan_rows);
	table_close(relation, NoLock);
	return rows;
}

const char *
row_count_obstacle(double rows)
{
	return rows < caseopt_case_min_rows ? "fewer rows are expected than caseopt.case_min_rows"
										: NULL;
}

double
filter_deferred_share(Program *program, List *filter)
{
	double share = 0;
	ListCell *lc;

	foreach(lc, filter)
	{
		Step *condition = compile_expression(program, lfirst(lc), FORM_MASK);

		share = Max(share, condition->deferred_share);
	}
	return share;
}

const char *
program_obstacle(const Program *program, double deferred_share)
{
	if (program->too_large)
		return "the expressions need more than " CppAsString2(MAX_STEPS) " steps";
	if (deferred_share > MAX_DEFERRED_SHARE && !nodes_are_forced())
		return "most rows would reach a function or operator that has no kernel";
	return NULL;
}
