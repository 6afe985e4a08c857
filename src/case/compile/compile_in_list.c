/*
 * compile_in_list.c
 *		Compiling IN, and any other comparison with ANY or ALL of a list.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "case/compile/compile.h"
#include "case/lookup/arm_runs.h"

/* A list this long is looked up if it can be.  If it cannot, it is compared up to the maximum. */
#define MIN_LOOKUP_ELEMENTS 9
#define MAX_COMPARED_ELEMENTS 64

/* Returns NIL if the array's elements are not known yet, or if it has none. */
static List *
array_elements(Expr *expr)
{
	Const *constant = (Const *) expr;
	List *elements = NIL;
	ArrayType *array;
	int16 typlen;
	bool typbyval;
	char typalign;
	Datum *values;
	bool *nulls;
	int count;

	if (IsA(expr, ArrayExpr) && !((ArrayExpr *) expr)->multidims)
		return ((ArrayExpr *) expr)->elements;
	if (!IsA(expr, Const) || constant->constisnull)
		return NIL;

	array = DatumGetArrayTypeP(constant->constvalue);
	get_typlenbyvalalign(ARR_ELEMTYPE(array), &typlen, &typbyval, &typalign);
	deconstruct_array(array, ARR_ELEMTYPE(array), typlen, typbyval, typalign, &values, &nulls,
					  &count);
	for (int i = 0; i < count; i++)
		elements = lappend(elements, makeConst(ARR_ELEMTYPE(array), -1, constant->constcollid,
											   typlen, values[i], nulls[i], typbyval));
	return elements;
}

/* The lookup takes the list as the one arm of a CASE.  NOT IN is the negation of IN. */
static Step *
compile_lookup(Compiler *compiler, ScalarArrayOpExpr *expr)
{
	Expr *array = lsecond(expr->args);
	ScalarArrayOpExpr *any = makeNode(ScalarArrayOpExpr);
	CaseWhen *when = makeNode(CaseWhen);
	CaseExpr *one_arm = makeNode(CaseExpr);
	List *runs;
	LookupRun *run;
	Step *matched;

	/* A NULL in the list makes a miss NULL, where the lookup says false. */
	if (!IsA(array, Const) ||
		array_contains_nulls(DatumGetArrayTypeP(((Const *) array)->constvalue)))
		return NULL;

	any->opno = expr->useOr ? expr->opno : get_negator(expr->opno);
	if (!OidIsValid(any->opno))
		return NULL;
	any->opfuncid = get_opcode(any->opno);
	any->useOr = true;
	any->inputcollid = expr->inputcollid;
	any->args = expr->args;
	when->expr = (Expr *) any;
	one_arm->args = list_make1(when);

	runs = lookup_find_runs(one_arm, NULL);
	run = runs != NIL ? linitial(runs) : NULL;
	if (run == NULL || !find_arm_supports(&run->keys))
		return NULL;
	matched = step_arm_found(
		step_find_arm(compile_as(compiler, run->operand, FORM_DATUM), &run->keys, (Node *) any, 0));
	return expr->useOr ? matched : step_not(matched);
}

Step *
compile_in_list(Compiler *compiler, ScalarArrayOpExpr *expr)
{
	const FunctionKernel *kernel = function_kernel(expr->opfuncid);
	Expr *array = lsecond(expr->args);
	List *comparisons = NIL;
	List *elements;
	Step *step;
	ListCell *lc;

	while (IsA(array, RelabelType))
		array = ((RelabelType *) array)->arg;
	if (kernel == NULL || (elements = array_elements(array)) == NIL)
		return NULL;

	if (list_length(elements) >= MIN_LOOKUP_ELEMENTS &&
		(step = compile_lookup(compiler, expr)) != NULL)
		return step;
	if (list_length(elements) > MAX_COMPARED_ELEMENTS)
		return NULL;

	step = compile_as(compiler, linitial(expr->args), kernel->argument_form);
	foreach(lc, elements)
	{
		Step *comparison = compile_comparison(kernel, expr->opfuncid, expr->inputcollid, step,
											  compile_as(compiler, lfirst(lc), step->key.form));

		if (comparison == NULL)
			return NULL;
		comparisons = lappend(comparisons, comparison);
	}

	/* The interpreter evaluates every element of an ARRAY[] before it compares any. */
	return step_junction(compiler->program, expr->useOr ? OR_EXPR : AND_EXPR, IsA(array, Const),
						 comparisons);
}
