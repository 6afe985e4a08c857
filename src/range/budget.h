/*
 * budget.h
 *		The work that ranges may add to planning one statement.
 */
#ifndef CASEOPT_BUDGET_H
#define CASEOPT_BUDGET_H

#include "nodes/pg_list.h"

/* With two accounts, a filter that is hard to take apart leaves the others their ranges. */
typedef enum BudgetAccount
{
	BUDGET_DERIVING, /* finding ranges */
	BUDGET_PLACING	 /* what the planner then does with them */
} BudgetAccount;

#define BUDGET_ACCOUNTS 2

/* All of these need "planning" to be set. */

extern void budget_earn(List *filters);

/* The size of an expression, or some number beyond what the account holds. */
extern int64 budget_measure(BudgetAccount account, Node *expr);

/* Returns false, and takes nothing, if the account holds less. */
extern bool budget_spend(BudgetAccount account, int64 nodes);

#endif /* CASEOPT_BUDGET_H */
