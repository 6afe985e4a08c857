/*
 * leaves.h
 *		The steps without arguments.
 *
 * The program owns the steps, which point into the expressions that they are for.
 */
#ifndef CASEOPT_LEAVES_H
#define CASEOPT_LEAVES_H

#include "case/vector/step.h"

/* The Var stands for an entry of the child's target list. */
extern Step *step_column(Program *program, const Var *var);

/* The step for a constant that is too large is step_interpreted(). */
extern bool const_is_too_large(const Const *constant);
extern Step *step_const(Program *program, Const *constant);
extern Step *step_integer(Program *program, int64 value);

/* Defers every row. */
extern Step *step_interpreted(Program *program, Form form);

/* Is the expression's value the same for a whole scan, if the listed Consts are not? */
extern bool expression_is_invariant(Node *expr, List *varying_constants);
extern Step *step_invariant(Program *program, Expr *expr);

/* Says that PostgreSQL, too, evaluates what these rows have reached in this batch. */
extern void invariants_confirm(Program *program, const Mask *rows);

/* For a rescan, before which parameters may change. */
extern void invariants_forget(Program *program);

#endif /* CASEOPT_LEAVES_H */
