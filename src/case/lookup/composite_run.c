/*
 * composite_run.c
 *		Runs of arms whose keys have several columns.
 *
 * A CASE of its own numbers the values of each column, and the sum of those
 * numbers is a key of one column:
 *
 *		WHEN a = 7 AND b = 'x'		CASE WHEN a = 7 THEN 0 WHEN a = 9 THEN 1 END +
 *		WHEN a = 9 AND b = 'x'		CASE WHEN b = 'x' THEN 0 WHEN b = 'y' THEN 2 END
 *		WHEN a = 9 AND b = 'y'
 *
 * has the keys 0, 1 and 3.  Those CASEs become lookups in their turn.  All the
 * columns are evaluated for every row, where AND would have stopped early, so
 * neither they nor their comparisons may raise.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "case/lookup/composite_run.h"
#include "case/lookup/lookup_table.h"
#include "common/may_raise.h"

/* It takes a lookup for each column and one more, so fewer keys are tried in turn. */
#define MIN_KEYS 24
#define MAX_COLUMNS 8

/* No CASE that the parser makes has this location. */
#define NUMBERING_LOCATION (-2)

typedef struct Composite
{
	List *operands;
	List *tests[MAX_COLUMNS]; /* for each operand, a CaseWhen for each key */
	List *arms;				  /* for each key, its arm's number in the run */
} Composite;

bool
case_is_numbering(const CaseExpr *expr)
{
	return expr->location == NUMBERING_LOCATION;
}

/* Takes an AND that tests each operand once, in any order.  The first one names the operands. */
static bool
add_key(Composite *composite, List *tests, int arm)
{
	bool is_first = composite->arms == NIL;
	int count = list_length(composite->arms);
	ListCell *lc;

	if (list_length(tests) > MAX_COLUMNS ||
		(!is_first && list_length(tests) != list_length(composite->operands)))
		return false;

	foreach(lc, tests)
	{
		Expr *operand = lookup_tested_operand(lfirst(lc));
		CaseWhen *when;
		int column = 0;

		if (operand == NULL)
			return false;
		if (is_first)
			composite->operands = list_append_unique(composite->operands, operand);
		while (column < list_length(composite->operands) &&
			   !equal(operand, list_nth(composite->operands, column)))
			column++;
		if (column == list_length(composite->operands) ||
			list_length(composite->tests[column]) > count)
			return false;

		when = makeNode(CaseWhen);
		when->expr = lfirst(lc);
		when->location = -1;
		composite->tests[column] = lappend(composite->tests[column], when);
	}
	composite->arms = lappend_int(composite->arms, arm);
	return true;
}

/* After a failure the lists may have more than the arms before this one added. */
static bool
add_condition(Composite *composite, const Node *condition, int arm)
{
	ListCell *lc;

	if (is_andclause(condition))
		return add_key(composite, ((const BoolExpr *) condition)->args, arm);
	if (!is_orclause(condition))
		return false;

	check_stack_depth();
	foreach(lc, ((const BoolExpr *) condition)->args)
		if (!add_condition(composite, lfirst(lc), arm))
			return false;
	return true;
}

static Expr *
make_bigint(int64 value)
{
	return (Expr *) makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(value), false,
							  FLOAT8PASSBYVAL);
}

/* Can the keys be compared with each other, and is no comparison able to raise? */
static bool
has_plain_equality(const LookupKeys *keys)
{
	for (int i = 0; i < keys->nequalities; i++)
		if (keys->operand.key_class == KEY_OTHER && keys->equalities[i].function != F_NUMERIC_EQ)
			return false;
	return true;
}

/*
 * Returns the CASE that numbers one column in multiples of *unit, or NULL.
 * Adds each key's number to its sum, and sets *unit for the next column.
 */
static Expr *
number_column(List *tests, int64 *sums, int64 *unit)
{
	CaseExpr *expr = makeNode(CaseExpr);
	int64 *numbers = palloc(list_length(tests) * sizeof(int64));
	int64 next_number = 0;
	int equalities_seen = 0;
	const LookupRun *run;
	const LookupTable *table;
	List *runs;

	expr->casetype = INT8OID;
	expr->args = tests;
	expr->defresult = (Expr *) makeNullConst(INT8OID, -1, InvalidOid);
	expr->location = NUMBERING_LOCATION;

	runs = lookup_find_runs(expr, NULL);
	run = runs != NIL ? linitial(runs) : NULL;
	if (run == NULL || run->narms != list_length(tests) || !has_plain_equality(&run->keys) ||
		expression_may_raise((Node *) run->operand, NULL))
		return NULL;

	table = lookup_table_build(&run->keys);
	expr->args = NIL;
	for (int i = 0; i < run->keys.count; i++)
	{
		CaseWhen *when = list_nth(tests, i);
		int first = lookup_probe_key(table, &run->keys, i);
		bool has_new_equality = run->keys.items[i].equality == equalities_seen;

		numbers[i] = first == i ? next_number : numbers[first];
		if (first == i && pg_add_s64_overflow(next_number, *unit, &next_number))
			return NULL;
		sums[i] += numbers[i];

		/* A repeated key stays only for the EXECUTE check of its function. */
		equalities_seen += has_new_equality;
		if (first == i || has_new_equality)
		{
			when->result = make_bigint(numbers[i]);
			expr->args = lappend(expr->args, when);
		}
	}
	*unit = next_number;
	return (Expr *) expr;
}

static LookupRun *
make_run(const Composite *composite, int count)
{
	LookupRun *run = palloc0(sizeof(LookupRun));
	int64 *sums = palloc0(count * sizeof(int64));
	int64 unit = 1;

	for (int column = 0; column < list_length(composite->operands); column++)
	{
		Expr *number = number_column(list_truncate(composite->tests[column], count), sums, &unit);

		if (number == NULL)
			return NULL;
		if (run->operand != NULL)
			number = (Expr *) makeFuncExpr(F_INT8PL, INT8OID, list_make2(run->operand, number),
										   InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
		run->operand = number;
	}

	run->comparisons = count;
	run->keys = (LookupKeys){.operand = {.key_class = KEY_WORD, .typlen = sizeof(int64)},
							 .nequalities = 1,
							 .equalities = palloc(sizeof(LookupEquality)),
							 .count = count,
							 .items = palloc(count * sizeof(LookupKey))};
	*run->keys.equalities = (LookupEquality){
		.key_type = INT8OID, .key_typlen = sizeof(int64), .key_typbyval = FLOAT8PASSBYVAL};
	for (int i = 0; i < count; i++)
		run->keys.items[i] =
			(LookupKey){.value = Int64GetDatum(sums[i]), .arm = list_nth_int(composite->arms, i)};
	return run;
}

LookupRun *
composite_run(const CaseExpr *expr, int *next)
{
	Composite composite = {0};
	int first_arm = *next;
	int count = 0;
	LookupRun *run;

	while (*next < list_length(expr->args) &&
		   add_condition(&composite, (Node *) list_nth_node(CaseWhen, expr->args, *next)->expr,
						 *next - first_arm))
	{
		CHECK_FOR_INTERRUPTS();
		count = list_length(composite.arms);
		(*next)++;
	}

	if (count < MIN_KEYS || (run = make_run(&composite, count)) == NULL)
		return NULL;
	run->first_arm = first_arm;
	run->narms = *next - first_arm;
	return run;
}
