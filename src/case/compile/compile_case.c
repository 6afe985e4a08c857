/*
 * compile_case.c
 *		Compiling CASE, COALESCE, NULLIF, GREATEST and LEAST into forward passes.
 *
 * A run of arms that compare one value with constants becomes a single branch
 * with a lookup.  If their results differ only in constants, as in
 *
 *		WHEN 1 THEN price * 0.19 WHEN 2 THEN price * 0.07 ...
 *
 * one expression computes them all, and its constants are looked up too.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "case/compile/compile.h"
#include "case/kernels/forward_pass.h"
#include "case/kernels/leaves.h"
#include "case/lookup/arm_runs.h"
#include "case/lookup/composite_run.h"
#include "case/vector/decimal_word.h"

/* Below this, a vector comparison for each arm is as fast. */
#define MIN_LOOKUP_ARMS 6

/* With more results of different shapes, each has too few rows to beat the interpreter. */
#define MAX_SEPARATE_RESULTS 256

static void
add_branch(Conditional *conditional, Branch branch)
{
	Branch *copy = palloc(sizeof(Branch));

	*copy = branch;
	conditional->branches = lappend(conditional->branches, copy);
}

Step *
compile_choice(Step *arm_number, List *constants, Form form)
{
	int64 *values = palloc0(list_length(constants) * sizeof(int64));
	bool *nulls = palloc0(list_length(constants) * sizeof(bool));
	bool any_null = false;
	ListCell *lc;

	foreach(lc, constants)
	{
		Const *constant = lfirst_node(Const, lc);
		int arm = foreach_current_index(lc);

		if (const_is_too_large(constant))
			return step_interpreted(arm_number->program, form);
		if (constant->constisnull)
			any_null = nulls[arm] = true;
		else if (form == FORM_DATUM)
			values[arm] =
				word_from_datum(constant->constvalue, constant->constlen, constant->constbyval);
		else if (!decimal_parse(constant->constvalue, &values[arm]))
			return compile_choice(arm_number, constants, FORM_DATUM);
	}
	return step_choose_constant(arm_number, form, values, any_null ? nulls : NULL,
								(Node *) constants);
}

/* Copies an expression with a NULL for each Const, and collects the Consts. */
static Node *
blank_constants(Node *node, void *constants)
{
	Const *constant = (Const *) node;

	if (node == NULL || !IsA(node, Const))
		return expression_tree_mutator(node, blank_constants, constants);

	*(List **) constants = lappend(*(List **) constants, constant);
	return (Node *) makeConst(constant->consttype, -1, constant->constcollid, constant->constlen,
							  (Datum) 0, true, constant->constbyval);
}

/* These are compiled by looking at their constants, which therefore may not vary. */
static bool
needs_its_constants(Node *node, void *context)
{
	return node != NULL && (IsA(node, CaseExpr) || IsA(node, ScalarArrayOpExpr) ||
							expression_tree_walker(node, needs_its_constants, context));
}

/* Compiles results that differ only in constants as one.  Returns NULL if they do not. */
static Step *
compile_as_one(Compiler *compiler, Step *arm_number, List *results, Form form)
{
	Compiler shared = {
		.program = compiler->program, .depth = compiler->depth, .arm_number = arm_number};
	List *first = NIL;
	Node *shape = blank_constants(linitial(results), &first);
	List **values = palloc0(list_length(first) * sizeof(List *));
	Bitmapset *varying = NULL;
	int position = -1;
	ListCell *result;
	ListCell *lc;

	if (needs_its_constants(shape, NULL))
		return NULL;
	foreach(result, results)
	{
		List *constants = NIL;

		if (!equal(shape, blank_constants(lfirst(result), &constants)))
			return NULL;
		foreach(lc, constants)
		{
			int i = foreach_current_index(lc);

			values[i] = lappend(values[i], lfirst(lc));
			if (!equal(lfirst(lc), list_nth(first, i)))
				varying = bms_add_member(varying, i);
		}
	}

	/* In a copy, no Const stands in two places. */
	shape = copyObject(linitial(results));
	first = NIL;
	blank_constants(shape, &first);
	while ((position = bms_next_member(varying, position)) >= 0)
	{
		shared.varying_constants = lappend(shared.varying_constants, list_nth(first, position));
		shared.varying_values = lappend(shared.varying_values, values[position]);
	}
	return compile_as(&shared, (Expr *) shape, form);
}

static Step *
compile_run_results(Compiler *compiler, Step *arm_number, List *results, Form form)
{
	Step *step = compile_as_one(compiler, arm_number, results, form);
	List *steps = NIL;
	ListCell *lc;

	if (step != NULL && step->deferred_share < 1)
		return step;
	if (list_length(results) > MAX_SEPARATE_RESULTS)
		return step_interpreted(compiler->program, form);

	foreach(lc, results)
		steps = lappend(steps, compile_as(compiler, lfirst(lc), form));
	return step_choose(arm_number, steps);
}

static Branch
compile_run(Compiler *compiler, CaseExpr *expr, LookupRun *run, Form form)
{
	Step *operand = compile_as(compiler, run->operand, FORM_DATUM);
	Step *arm_number = step_find_arm(operand, &run->keys, (Node *) expr, run->first_arm);
	List *results = NIL;

	for (int arm = run->first_arm; arm < run->first_arm + run->narms; arm++)
		results = lappend(results, list_nth_node(CaseWhen, expr->args, arm)->result);
	return (Branch){.narms = run->narms,
					.condition = step_arm_found(arm_number),
					.arm_number = arm_number,
					.result = compile_run_results(compiler, arm_number, results, form)};
}

static List *
find_lookups(const Program *program, const CaseExpr *expr)
{
	List *runs = NIL;
	ListCell *lc;

	if (!program->use_lookup || list_length(expr->args) < MIN_LOOKUP_ARMS)
		return NIL;
	foreach(lc, lookup_find_runs(expr, NULL))
	{
		LookupRun *run = lfirst(lc);

		if (run->narms >= MIN_LOOKUP_ARMS && find_arm_supports(&run->keys))
			runs = lappend(runs, run);
	}
	return runs;
}

/* Lists the conditional for EXPLAIN, before the ones inside it, which start at "position". */
static Step *
finish_listed(Program *program, Conditional *conditional, Form form, Expr *expr, int position)
{
	Step *step = step_conditional(program, conditional, form, expr);

	if (step->state == conditional)
		program->cases = list_insert_nth(program->cases, position, step);
	return step;
}

Step *
compile_case(Compiler *compiler, CaseExpr *expr, Form form)
{
	Program *program = compiler->program;
	Conditional *conditional = palloc0(sizeof(Conditional));
	Compiler inner = *compiler;
	int position = list_length(program->cases);
	List *runs = find_lookups(program, expr);
	int next_run = 0;

	if (expr->arg != NULL)
		inner.case_operand = conditional->operand = compile_any(compiler, expr->arg, FORM_DATUM);

	for (int arm = 0; arm < list_length(expr->args);)
	{
		CaseWhen *when = list_nth_node(CaseWhen, expr->args, arm);
		LookupRun *run = next_run < list_length(runs) ? list_nth(runs, next_run) : NULL;
		Branch branch = {.narms = 1};

		if (program->too_large)
			return NULL;
		if (run != NULL && run->first_arm == arm)
		{
			branch = compile_run(&inner, expr, run, form);
			next_run++;
		}
		else
		{
			branch.condition = compile_as(&inner, when->expr, FORM_MASK);
			branch.result = compile_as(&inner, when->result, form);
		}
		add_branch(conditional, branch);
		arm += branch.narms;
	}

	conditional->otherwise = compile_as(&inner, expr->defresult, form);
	if (case_is_numbering(expr))
		return step_conditional(program, conditional, form, (Expr *) expr);
	return finish_listed(program, conditional, form, (Expr *) expr, position);
}

/* Each argument but the last is an arm, taken where it is not NULL. */
Step *
compile_coalesce(Compiler *compiler, CoalesceExpr *expr, Form form)
{
	Conditional *conditional = palloc0(sizeof(Conditional));
	int position = list_length(compiler->program->cases);
	ListCell *lc;

	foreach(lc, expr->args)
	{
		Step *arg = compile_as(compiler, lfirst(lc), form);

		if (lnext(expr->args, lc) == NULL)
			conditional->otherwise = arg;
		else
			add_branch(conditional,
					   (Branch){.narms = 1,
								.condition = step_test(arg, OUTCOME_TRUE | OUTCOME_FALSE),
								.result = arg});
	}
	return finish_listed(compiler->program, conditional, form, (Expr *) expr, position);
}

Step *
compile_nullif(Compiler *compiler, NullIfExpr *expr, Form form)
{
	Program *program = compiler->program;
	Conditional *conditional = palloc0(sizeof(Conditional));
	Call call = {.function = expr->opfuncid, .collation = expr->inputcollid};
	Step *equal = compile_call(compiler, &call, expr->args);
	Const *null = makeNullConst(expr->opresulttype, -1, expr->opcollid);

	if (equal == NULL)
		return NULL;
	add_branch(conditional, (Branch){.narms = 1,
									 .condition = convert_form(equal, FORM_MASK),
									 .result = convert_form(step_const(program, null), form)});
	conditional->otherwise = convert_form(call.args[0], form);
	return step_conditional(program, conditional, form, (Expr *) expr);
}

/* Takes each argument in turn if it beats the best so far, or if that is NULL. */
Step *
compile_min_max(Compiler *compiler, MinMaxExpr *expr)
{
	TypeCacheEntry *type = lookup_type_cache(expr->minmaxtype, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	Oid function = get_opcode(expr->op == IS_GREATEST ? type->gt_opr : type->lt_opr);
	const FunctionKernel *kernel = OidIsValid(function) ? function_kernel(function) : NULL;
	Step *best = NULL;
	ListCell *lc;

	if (kernel == NULL)
		return NULL;
	foreach(lc, expr->args)
	{
		Step *arg = compile_as(compiler, lfirst(lc), kernel->argument_form);
		Conditional *conditional;
		Step *beats;

		if (best == NULL)
		{
			best = arg;
			continue;
		}
		beats = compile_comparison(kernel, function, expr->inputcollid, arg, best);
		if (beats == NULL || compiler->program->too_large)
			return NULL;

		conditional = palloc0(sizeof(Conditional));
		add_branch(conditional, (Branch){.narms = 1,
										 .condition = step_junction(
											 compiler->program, OR_EXPR, true,
											 list_make2(beats, step_test(best, OUTCOME_NULL))),
										 .result = arg});
		conditional->otherwise = best;
		best = step_conditional(compiler->program, conditional, arg->key.form, NULL);
	}
	return best;
}
