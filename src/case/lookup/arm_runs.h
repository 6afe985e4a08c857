/*
 * arm_runs.h
 *		Finding the runs of arms in a CASE that one lookup can decide.
 */
#ifndef CASEOPT_ARM_RUNS_H
#define CASEOPT_ARM_RUNS_H

#include "nodes/primnodes.h"

#include "case/lookup/lookup_keys.h"
#include "common/reason.h"

/*
 * Consecutive arms, each of which is true exactly when the operand equals one
 * of its keys.  A NULL operand matches none of them.
 *
 * The operand is not volatile and holds no SubPlan, so one evaluation serves
 * the whole run.  In a simple CASE it is the CaseTestExpr, or a cast of it.
 * Whoever stands in for the arms owes the EXECUTE check of each function in
 * keys.equalities.  For keys of several columns, the operand makes the
 * comparisons, and the equality has no operator.
 */
typedef struct LookupRun
{
	int first_arm; /* index into the CaseExpr's args */
	int narms;
	Expr *operand;
	LookupKeys keys; /* their arms count from 0 at first_arm */
	int comparisons; /* what the interpreter spends on a row that matches no key */
} LookupRun;

/*
 * Every run, however short, in the order of the arms.  The result points into
 * the expression.  If "why_not" is not NULL, it is set for an arm that
 * compares with a constant and still belongs to no run.
 */
extern List *lookup_find_runs(const CaseExpr *expr, Reason *why_not);

/* What the condition compares with a single constant, by any operator, or NULL. */
extern Expr *lookup_tested_operand(const Node *condition);

#endif /* CASEOPT_ARM_RUNS_H */
