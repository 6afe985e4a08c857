/*
 * leaves.h
 *		The steps without arguments.
 */
#ifndef CASEOPT_CASE_LEAVES_H
#define CASEOPT_CASE_LEAVES_H

#include "case/engine/step.h"

extern Step *step_column(Program *program, const Var *var);
extern Step *step_const(Program *program, Const *constant);
extern Step *step_integer(Program *program, int64 value);

/* Defers every row. */
extern Step *step_interpreted(Program *program, Form form);

/* Is the expression's value the same for a whole scan, if the listed Consts are not? */
extern bool expression_is_invariant(Node *expr, List *varying_constants);
extern Step *step_invariant(Program *program, Expr *expr);

/* Says that PostgreSQL, too, evaluates what these rows have reached in this batch. */
extern void invariants_confirm(Program *program, const Mask *rows);
extern void invariants_forget(Program *program);

#endif /* CASEOPT_CASE_LEAVES_H */
