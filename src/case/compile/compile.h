/*
 * compile.h
 *		Turning expressions into steps.
 */
#ifndef CASEOPT_COMPILE_H
#define CASEOPT_COMPILE_H

#include "case/kernels/kernels.h"

/*
 * Takes an expression with no volatile function and no subquery, whose Vars
 * stand for the entries of the child's target list.  The step belongs to the
 * program, and points into the expression.  It is never NULL.
 */
extern Step *compile_expression(Program *program, Expr *expr, Form form);

/* The rest is for the compiler's own files. */
typedef struct Compiler
{
	Program *program;
	int depth;
	Step *case_operand; /* what a CaseTestExpr stands for */

	/* While one expression stands in for the results of a run of arms; see compile_case.c. */
	List *varying_constants;
	List *varying_values; /* for each of them, the Const of each arm */
	Step *arm_number;	  /* each row's arm */
} Compiler;

/* Returns a step in that form. */
extern Step *compile_as(Compiler *compiler, Expr *expr, Form form);

/* Returns a step in whatever form is cheapest, or in "preferred" if that is no dearer. */
extern Step *compile_any(Compiler *compiler, Expr *expr, Form preferred);

extern Step *convert_form(Step *step, Form form);

/* For each row, the Const of the list whose number is in "arm_number". */
extern Step *compile_choice(Step *arm_number, List *constants, Form form);

/* These return NULL if there is no kernel. */
extern Step *compile_call(Compiler *compiler, Call *call, List *args);
extern Step *compile_comparison(const FunctionKernel *kernel, Oid function, Oid collation,
								Step *left, Step *right);
extern Step *compile_case(Compiler *compiler, CaseExpr *expr, Form form);
extern Step *compile_coalesce(Compiler *compiler, CoalesceExpr *expr, Form form);
extern Step *compile_nullif(Compiler *compiler, NullIfExpr *expr, Form form);
extern Step *compile_min_max(Compiler *compiler, MinMaxExpr *expr);
extern Step *compile_in_list(Compiler *compiler, ScalarArrayOpExpr *expr);

#endif /* CASEOPT_COMPILE_H */
