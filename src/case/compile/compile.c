/*
 * compile.c
 *		Turning expressions into steps.
 *
 * Compiling never fails: what has no kernel becomes a step that defers its rows.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "case/compile/compile.h"
#include "case/kernels/leaves.h"

/* Anything deeper is interpreted, which needs no stack. */
#define MAX_DEPTH 200

Step *
convert_form(Step *step, Form form)
{
	if (step->key.form == form)
		return step;
	if (form == FORM_MASK)
		return step_compare(CMP_NE, step, step_integer(step->program, 0));
	if (form == FORM_DECIMAL)
		return step_decode(step);
	return step->key.form == FORM_MASK ? step_mask_to_datum(step) : step_encode(step);
}

static Step *
build_kernel(const FunctionKernel *kernel, const Call *call)
{
	if (func_volatile(call->function) != PROVOLATILE_IMMUTABLE &&
		!program_may_read_settings(call->program))
		return NULL;
	return kernel->build(call);
}

/* Takes a call with its function and collation, and fills in the rest. */
Step *
compile_call(Compiler *compiler, Call *call, List *args)
{
	const FunctionKernel *kernel = function_kernel(call->function);
	ListCell *lc;

	if (kernel == NULL)
		return NULL;

	call->program = compiler->program;
	call->detail = kernel->detail;
	call->args = palloc(list_length(args) * sizeof(Step *));
	foreach(lc, args)
		call->args[call->nargs++] = compile_as(compiler, lfirst(lc), kernel->argument_form);
	return build_kernel(kernel, call);
}

/* Takes steps in the form that the kernel wants, and returns one in FORM_MASK. */
Step *
compile_comparison(const FunctionKernel *kernel, Oid function, Oid collation, Step *left,
				   Step *right)
{
	Step *step = build_kernel(kernel, &(Call){.program = left->program,
											  .function = function,
											  .collation = collation,
											  STEP_ARGS(left, right),
											  .detail = kernel->detail});

	return step != NULL ? convert_form(step, FORM_MASK) : NULL;
}

static Step *
compile_function(Compiler *compiler, Oid function, Oid collation, List *args)
{
	return compile_call(compiler, &(Call){.function = function, .collation = collation}, args);
}

static Step *
compile_distinct(Compiler *compiler, DistinctExpr *expr)
{
	Call call = {.function = expr->opfuncid, .collation = expr->inputcollid};
	Step *equal = compile_call(compiler, &call, expr->args);

	if (equal == NULL)
		return NULL;
	return step_distinct(convert_form(equal, FORM_MASK), call.args[0], call.args[1]);
}

static Step *
compile_bool(Compiler *compiler, BoolExpr *expr)
{
	List *args = NIL;
	ListCell *lc;

	foreach(lc, expr->args)
		args = lappend(args, compile_as(compiler, lfirst(lc), FORM_MASK));
	if (expr->boolop == NOT_EXPR)
		return step_not(linitial(args));
	return step_junction(compiler->program, expr->boolop, true, args);
}

static Step *
compile_null_test(Compiler *compiler, NullTest *test)
{
	if (test->argisrow)
		return NULL;
	return step_test(compile_any(compiler, test->arg, FORM_DATUM),
					 test->nulltesttype == IS_NULL ? OUTCOME_NULL : OUTCOME_TRUE | OUTCOME_FALSE);
}

static Step *
compile_boolean_test(Compiler *compiler, BooleanTest *test)
{
	static const int outcomes[] = {
		[IS_TRUE] = OUTCOME_TRUE,	 [IS_NOT_TRUE] = OUTCOME_FALSE | OUTCOME_NULL,
		[IS_FALSE] = OUTCOME_FALSE,	 [IS_NOT_FALSE] = OUTCOME_TRUE | OUTCOME_NULL,
		[IS_UNKNOWN] = OUTCOME_NULL, [IS_NOT_UNKNOWN] = OUTCOME_TRUE | OUTCOME_FALSE,
	};

	return step_test(compile_as(compiler, test->arg, FORM_MASK), outcomes[test->booltesttype]);
}

static Step *
compile_const(Compiler *compiler, Const *constant, Form form)
{
	ListCell *varying;
	ListCell *values;

	forboth(varying, compiler->varying_constants, values, compiler->varying_values)
		if (lfirst(varying) == constant)
			return compile_choice(compiler->arm_number, lfirst(values), form);
	return step_const(compiler->program, constant);
}

static Step *
compile_node(Compiler *compiler, Expr *expr, Form preferred)
{
	/* The arms of a conditional write words, whatever their type. */
	Form merged = preferred == FORM_DECIMAL ? FORM_DECIMAL : FORM_DATUM;

	if (IsA(expr, Const))
		return compile_const(compiler, (Const *) expr, merged);
	if (IsA(expr, RelabelType))
		return compile_any(compiler, ((RelabelType *) expr)->arg, preferred);
	if (expression_is_invariant((Node *) expr, compiler->varying_constants) &&
		(!contain_mutable_functions((Node *) expr) || program_may_read_settings(compiler->program)))
		return step_invariant(compiler->program, expr);

	switch (nodeTag(expr))
	{
		case T_Var:
			return step_column(compiler->program, (Var *) expr);
		case T_CaseTestExpr:
			return compiler->case_operand;
		case T_FuncExpr:
			return compile_function(compiler, ((FuncExpr *) expr)->funcid,
									((FuncExpr *) expr)->inputcollid, ((FuncExpr *) expr)->args);
		case T_OpExpr:
			return compile_function(compiler, ((OpExpr *) expr)->opfuncid,
									((OpExpr *) expr)->inputcollid, ((OpExpr *) expr)->args);
		case T_DistinctExpr:
			return compile_distinct(compiler, (DistinctExpr *) expr);
		case T_ScalarArrayOpExpr:
			return compile_in_list(compiler, (ScalarArrayOpExpr *) expr);
		case T_BoolExpr:
			return compile_bool(compiler, (BoolExpr *) expr);
		case T_NullTest:
			return compile_null_test(compiler, (NullTest *) expr);
		case T_BooleanTest:
			return compile_boolean_test(compiler, (BooleanTest *) expr);
		case T_CaseExpr:
			return compile_case(compiler, (CaseExpr *) expr, merged);
		case T_CoalesceExpr:
			return compile_coalesce(compiler, (CoalesceExpr *) expr, merged);
		case T_NullIfExpr:
			return compile_nullif(compiler, (NullIfExpr *) expr, merged);
		case T_MinMaxExpr:
			return compile_min_max(compiler, (MinMaxExpr *) expr);
		default:
			return NULL;
	}
}

Step *
compile_any(Compiler *compiler, Expr *expr, Form preferred)
{
	Step *step = NULL;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	if (compiler->depth < MAX_DEPTH && !compiler->program->too_large)
	{
		compiler->depth++;
		step = compile_node(compiler, expr, preferred);
		compiler->depth--;
	}
	return step != NULL ? step : step_interpreted(compiler->program, preferred);
}

Step *
compile_as(Compiler *compiler, Expr *expr, Form form)
{
	return convert_form(compile_any(compiler, expr, form), form);
}

Step *
compile_expression(Program *program, Expr *expr, Form form)
{
	MemoryContext caller = MemoryContextSwitchTo(program->memory);
	Step *step = compile_as(&(Compiler){.program = program}, expr, form);

	MemoryContextSwitchTo(caller);
	return step;
}
