/*
 * budget.c
 *		The work that ranges may add to planning one statement.
 *
 * Work is counted in expression nodes rather than timed, so that a statement
 * always gets the same plan.  Each table's filters earn about what stock planning
 * spends on them, on top of an allowance that is worth some ten milliseconds.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "common/compat.h"
#include "range/budget.h"
#include "range/planning.h"

static const struct
{
	int64 allowance;
	int64 per_table;
	int64 per_node;
} incomes[] = {
	[BUDGET_DERIVING] = {60000, 400, 2},
	[BUDGET_PLACING] = {16000, 150, 1},
};

/* A constant of this many bytes, such as a list, counts as one more node. */
#define BYTES_PER_NODE 64

typedef struct Measure
{
	int64 size;
	int64 limit;
} Measure;

/* An expanded conditional shares its parts, so a full walk could take exponential time. */
static bool
measure_node(Node *node, Measure *measure)
{
	if (node == NULL)
		return false;
	if (IsA(node, Const) && !((Const *) node)->constisnull && ((Const *) node)->constlen == -1)
		measure->size +=
			(int64) VARSIZE_ANY(DatumGetPointer(((Const *) node)->constvalue)) / BYTES_PER_NODE;
	return ++measure->size > measure->limit || expression_tree_walker(node, measure_node, measure);
}

static int64
balance(BudgetAccount account)
{
	return incomes[account].allowance + planning->balances[account];
}

int64
budget_measure(BudgetAccount account, Node *expr)
{
	Measure measure = {0, balance(account)};

	measure_node(expr, &measure);
	return measure.size;
}

void
budget_earn(List *filters)
{
	Measure measure = {0, PG_INT64_MAX};

	measure_node((Node *) filters, &measure);
	for (int i = 0; i < BUDGET_ACCOUNTS; i++)
		planning->balances[i] += incomes[i].per_table + incomes[i].per_node * measure.size;
}

bool
budget_spend(BudgetAccount account, int64 nodes)
{
	CHECK_FOR_INTERRUPTS();
	if (nodes > balance(account))
	{
		planning->refusals++;
		return false;
	}
	planning->balances[account] -= nodes;
	return true;
}
