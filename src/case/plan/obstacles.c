/*
 * obstacles.c
 *		What keeps an expression or a scan out of the CASE nodes.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "case/plan/gains.h"

static bool
find_conditional(Node *node, void *context)
{
	if (node == NULL || IsA(node, Var))
		return false;
	return IsA(node, CaseExpr) || IsA(node, CoalesceExpr) ||
		   expression_tree_walker(node, find_conditional, context);
}

bool
contains_conditional(Node *expr)
{
	return find_conditional(expr, NULL);
}

Reason
expression_obstacle(Node *expr)
{
	if (contain_subplans(expr))
		return REASON_SUBQUERY_PER_ROW;
	if (contain_volatile_functions(expr))
		return REASON_VOLATILE_PER_ROW;
	return REASON_NONE;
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

Reason
page_reading_obstacle(const Place *place, const Plan *scan)
{
	Node *expressions = (Node *) list_make2(scan->targetlist, scan->qual);
	Index relid = ((const Scan *) scan)->scanrelid;
	Relation relation = table_open(rt_fetch(relid, place->statement->stmt->rtable)->relid, NoLock);
	bool is_heap = relation->rd_tableam == GetHeapamTableAmRoutine();

	table_close(relation, NoLock);
	if (!is_heap)
		return REASON_NOT_HEAP;
	if (needs_whole_tuple(expressions, NULL))
		return REASON_WHOLE_TUPLE;
	return expression_obstacle(expressions);
}

bool
changes_settings(const Place *place)
{
	return statement_steadiness(place->statement->survey) != STEADY;
}

Program *
trial_program(const Place *place, bool immutable_only)
{
	Statement *statement = place->statement;
	Program *program;

	if (statement->trials == NULL)
		statement->trials =
			AllocSetContextCreate(CurrentMemoryContext, "caseopt trial", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(statement->trials);

	program = MemoryContextAllocZero(statement->trials, sizeof(Program));
	program->memory = statement->trials;
	program->use_lookup = caseopt_enable_case_lookup;
	program->immutable_only = immutable_only;
	return program;
}

Reason
program_obstacle(const Program *program, double gain)
{
	if (program->too_large)
		return REASON_TOO_MANY_STEPS;
	return gain_is_enough(gain) ? REASON_NONE : REASON_FEW_KERNELS;
}
