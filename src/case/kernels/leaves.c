/*
 * leaves.c
 *		The steps without arguments: columns, constants and invariants.
 *
 * An invariant, such as $1 or current_date - 30, is evaluated once for a
 * scan.  But that may raise, and must not unless a row gets there.  So it
 * defers its rows until the interpreter has taken one of them through it, and
 * is evaluated in the batch after that.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "case/kernels/leaves.h"

typedef struct Invariant
{
	ExprState *state;
	Mask reached; /* in the step's last batch */
	bool safe;
	bool known;
	bool isnull;
	bool too_large;
} Invariant;

static void
column_kernel(Step *step, const Mask *rows)
{
	Source *source = step->program->source;
	Column *column = step->program->columns[step->key.detail];

	source_load(source, column);
	step->values = column->values;
	step->nulls = column->nulls;
	step->done = source->live;
}

Step *
step_column(Program *program, const Var *var)
{
	return step_make(
		program,
		&(StepKey){.kernel = column_kernel, .calling = CALL_LAZY, .detail = var->varattno - 1});
}

static bool
is_too_large(Datum value, bool typbyval, int typlen)
{
	return datumGetSize(value, typbyval, typlen) > MAX_SCALAR_BYTES;
}

bool
const_is_too_large(const Const *constant)
{
	return !constant->constisnull &&
		   is_too_large(constant->constvalue, constant->constbyval, constant->constlen);
}

/* It needs no kernel: it is complete in every batch. */
Step *
step_const(Program *program, Const *constant)
{
	StepKey key = {.origin = (Node *) constant};
	Step *step;

	if (const_is_too_large(constant))
		return step_interpreted(program, FORM_DATUM);
	if (!constant->constisnull)
		key.detail =
			datum_image_hash(constant->constvalue, constant->constbyval, constant->constlen);
	step = step_make(program, &key);
	if (step->key.origin != key.origin)
		return step;

	step->scalar_value =
		word_from_datum(constant->constvalue, constant->constlen, constant->constbyval);
	step->nulls = constant->constisnull ? ALL_ROWS : NO_ROWS;
	step->all_valued = !constant->constisnull;
	step->complete_batch = PG_UINT64_MAX;
	return step;
}

Step *
step_integer(Program *program, int64 value)
{
	return step_const(program, makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
										 Int64GetDatum(value), false, FLOAT8PASSBYVAL));
}

static void
interpreted_kernel(Step *step, const Mask *rows)
{
	mask_add(&step->deferred, 0);
}

Step *
step_interpreted(Program *program, Form form)
{
	Step *step = step_make(program, &(StepKey){.kernel = interpreted_kernel, .form = form});

	step->deferred_share = 1;
	return step;
}

/* A user's function may report or count its calls, whatever it is marked as. */
static bool
is_user_function(Oid function, void *context)
{
	return function >= FirstGenbkiObjectId;
}

static bool
varies(Node *node, void *varying_constants)
{
	if (node == NULL)
		return false;
	if (IsA(node, Const))
		return list_member_ptr(varying_constants, node);
	return IsA(node, Var) || IsA(node, CaseTestExpr) || IsA(node, CoerceToDomain) ||
		   check_functions_in_node(node, is_user_function, NULL) ||
		   expression_tree_walker(node, varies, varying_constants);
}

/* The nodes take no volatile function and no subquery, so neither is looked for. */
bool
expression_is_invariant(Node *expr, List *varying_constants)
{
	return !varies(expr, varying_constants);
}

/* Is it a parameter that is read without running any code? */
static bool
is_at_hand(const Node *expr, const ExprContext *econtext)
{
	const Param *param = (const Param *) expr;
	ParamListInfo list = econtext->ecxt_param_list_info;

	if (!IsA(expr, Param))
		return false;
	if (param->paramkind == PARAM_EXEC)
		return econtext->ecxt_param_exec_vals[param->paramid].execPlan == NULL;
	return list != NULL && list->paramFetch == NULL && param->paramid <= list->numParams &&
		   list->params[param->paramid - 1].ptype == param->paramtype;
}

static void
evaluate_invariant(Step *step, Invariant *invariant)
{
	PlanState *parent = step->program->parent;
	MemoryContext caller = MemoryContextSwitchTo(step->program->memory);
	Datum value;
	int16 typlen;
	bool typbyval;

	if (invariant->state == NULL)
		invariant->state =
			ExecInitExprWithParams((Expr *) step->key.origin, parent->state->es_param_list_info);
	value = ExecEvalExprSwitchContext(invariant->state, parent->ps_ExprContext, &invariant->isnull);

	MemoryContextSwitchTo(step->program->scan_memory);
	get_typlenbyval(exprType(step->key.origin), &typlen, &typbyval);
	invariant->too_large = !invariant->isnull && is_too_large(value, typbyval, typlen);
	if (!invariant->isnull && !invariant->too_large)
		step->scalar_value = word_from_datum(datumCopy(value, typbyval, typlen), typlen, typbyval);
	invariant->known = true;
	MemoryContextSwitchTo(caller);
}

static void
invariant_kernel(Step *step, const Mask *rows)
{
	Invariant *invariant = step->state;

	if (!invariant->known &&
		(invariant->safe || is_at_hand(step->key.origin, step->program->parent->ps_ExprContext)))
		evaluate_invariant(step, invariant);

	invariant->reached = *rows;
	mask_add_if(&step->deferred, 0, !invariant->known || invariant->too_large);
	mask_add_if(&step->nulls, 0, invariant->known && invariant->isnull);
}

Step *
step_invariant(Program *program, Expr *expr)
{
	Step *step = step_make(
		program,
		&(StepKey){.kernel = invariant_kernel, .calling = CALL_LAZY, .origin = (Node *) expr});

	if (step->state == NULL)
	{
		step->state = palloc0(sizeof(Invariant));
		step->scalar = true;
		program->invariants = lappend(program->invariants, step);
	}
	return step;
}

/*
 * The first call for a step in a batch is its last, so "safe" takes effect in
 * the next batch, when the interpreter is done with this one.
 */
void
invariants_confirm(Program *program, const Mask *rows)
{
	ListCell *lc;

	foreach(lc, program->invariants)
	{
		Invariant *invariant = ((Step *) lfirst(lc))->state;
		Mask confirmed = invariant->reached & *rows;

		invariant->safe |= !mask_is_empty(&confirmed);
		invariant->reached = NO_ROWS;
	}
}

void
invariants_forget(Program *program)
{
	ListCell *lc;

	foreach(lc, program->invariants)
	{
		Invariant *invariant = ((Step *) lfirst(lc))->state;

		*invariant = (Invariant){.state = invariant->state};
	}
}
