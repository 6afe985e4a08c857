/*
 * condition.h
 *		Boolean algebra on filter conditions.
 *
 * A filter asks only whether its condition is true, so nothing here keeps
 * false and NULL apart.
 */
#ifndef CASEOPT_CONDITION_H
#define CASEOPT_CONDITION_H

#include "range/harmless.h"

/* These flatten nested ANDs and ORs, and fold constants. */
extern Expr *condition_and(List *conditions);
extern Expr *condition_or(List *conditions);
extern Expr *condition_not_true(Expr *condition);

/* x IN (a, b) as x = a OR x = b, or NULL if the condition is not a list of at most "limit". */
extern Expr *condition_split_list(Expr *condition, int limit);

/* Drops the parts that the rest implies or rules out, as far as the budget goes. */
extern Expr *condition_simplify(Expr *condition);

extern bool condition_is_true(const Expr *condition);

/* The tests of a condition are what its ANDs and ORs connect. */
typedef bool (*ConditionTest)(Expr *test);

extern bool condition_all(Expr *condition, ConditionTest accept);

/* What is left of the condition when each test that is not kept counts as true. */
extern Expr *condition_weaken(Expr *condition, ConditionTest keep);

#define condition_harmless_part(condition) condition_weaken(condition, expression_is_harmless)

/* Is it anything but a comparison of a timestamptz with a date or a timestamp? */
extern bool has_immutable_operator(Expr *test);

/* Does it use a subquery's value otherwise than as one side of a single comparison? */
extern bool condition_may_shed_params(Expr *condition);

#endif /* CASEOPT_CONDITION_H */
