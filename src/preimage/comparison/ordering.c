/*
 * ordering.c
 *		Whether a function of a column follows the order of the column.
 *
 * Each call's rule makes its own claim, and the claims compose: two falling
 * calls rise, and a nest is strict if every call in it is.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "common/expr_build.h"
#include "common/numeric_layout.h"
#include "preimage/comparison/call_chain.h"
#include "preimage/comparison/ordering.h"
#include "preimage/rules/rules.h"

#define INT32_DIGITS 10
#define INT64_DIGITS 19

static Ordering *
refuse(Verdict *why_not, Reason reason, Oid function)
{
	*why_not = VERDICT(reason, .function = function);
	return NULL;
}

static bool
has_nan(const ValueOrder *order)
{
	return order->kind == ORDER_FLOAT || order->kind == ORDER_NUMERIC;
}

static bool
has_constant_arguments(const Link *link)
{
	ListCell *lc;

	foreach(lc, link->args)
		if (foreach_current_index(lc) != link->argument && !IsA(lfirst(lc), Const))
			return false;
	return true;
}

static int
input_digits(const Link *link)
{
	Node *input = list_nth(link->args, link->argument);
	Oid cast = IsA(input, FuncExpr) ? ((FuncExpr *) input)->funcid : InvalidOid;

	if (cast == F_NUMERIC_INT2 || cast == F_NUMERIC_INT4)
		return INT32_DIGITS;
	if (cast == F_NUMERIC_INT8)
		return INT64_DIGITS;
	return exprType(input) == NUMERICOID && exprTypmod(input) >= VARHDRSZ
			   ? numeric_precision_of(exprTypmod(input))
			   : 0;
}

static Expr *
compare_time(Expr *time, Oid type, Oid opno, Timestamp bound)
{
	Const *constant = makeConst(type, -1, InvalidOid, sizeof(Timestamp), TimestampGetDatum(bound),
								false, FLOAT8PASSBYVAL);
	Expr *test =
		make_opclause(opno, BOOLOID, false, time, (Expr *) constant, InvalidOid, InvalidOid);

	set_opfuncid((OpExpr *) test);
	return test;
}

static Expr *
doubtful_test(const Link *link, const OrderNotes *notes)
{
	Expr *time = list_nth(link->args, link->argument);
	Oid type = link->input->type;
	const TypeCacheEntry *entry = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);

	return make_andclause(list_make2(compare_time(time, type, entry->gt_opr, notes->doubtful_from),
									 compare_time(time, type, entry->lt_opr, notes->doubtful_to)));
}

Ordering *
ordering_of(Expr *expression, Index relid, Verdict *why_not)
{
	const Comparison *parsed;
	Ordering ordering = {.expression = expression, .strictly = true, .keeps_null = true};
	Grid outer_cells = {0};
	Oid falls_on_nan = InvalidOid;
	ListCell *lc;

	*why_not = VERDICT(REASON_KEY_HAS_NO_RULE);
	parsed = comparison_parse(make_null_test(expression, IS_NOT_NULL), relid, NULL);
	if (parsed == NULL)
		return NULL;
	ordering.column = parsed->column;
	ordering.chain = parsed->chain;

	foreach(lc, ordering.chain->calls)
	{
		const Link *link = lfirst(lc);
		int flags = link->rule.flags;
		OrderNotes notes = {.outer_cells = outer_cells, .input_digits = input_digits(link)};
		bool keeps_null = true;
		PreimageOrder order;

		if (!has_constant_arguments(link))
			return refuse(why_not, REASON_KEY_NEEDS_CONSTANTS, link->rule.function);
		order = ask_order(link, &notes, &keeps_null);
		if (order == PREIMAGE_UNORDERED)
			return refuse(why_not, REASON_CLAIMS_NO_ORDER, link->rule.function);
		outer_cells = notes.cells;

		/* Built-in functions make no NaN, except out of NaN. */
		if (OidIsValid(falls_on_nan) && (flags & RULE_REGISTERED))
			return refuse(why_not, REASON_NAN_STAYS_LAST, falls_on_nan);
		if (order == PREIMAGE_NEVER_INCREASES || order == PREIMAGE_DECREASES)
		{
			ordering.falls = !ordering.falls;
			if (has_nan(link->input))
				falls_on_nan = link->rule.function;
		}

		ordering.strictly &= order == PREIMAGE_INCREASES || order == PREIMAGE_DECREASES;
		ordering.follows_settings |= (flags & RULE_FOLLOWS_SETTINGS) != 0;
		ordering.searches |= (flags & RULE_PLAN_TIME_ONLY) != 0;

		/* A function that is only declared monotonic may give NULL, which must then stay NULL. */
		if (flags & RULE_PLAN_TIME_ONLY)
		{
			if (!ordering.keeps_null)
				return refuse(why_not, REASON_CLAIMS_NO_ORDER, link->rule.function);
			ordering.strays_null = true;
		}
		ordering.keeps_null &= keeps_null;

		if (notes.doubtful_from != notes.doubtful_to)
		{
			if (ordering.doubtful != NULL)
				return refuse(why_not, REASON_CLAIMS_NO_ORDER, link->rule.function);
			ordering.doubtful = doubtful_test(link, &notes);
		}
	}

	if (OidIsValid(falls_on_nan) && has_nan(ordering.chain->column_order))
		return refuse(why_not, REASON_NAN_STAYS_LAST, falls_on_nan);
	return memcpy(palloc(sizeof(ordering)), &ordering, sizeof(ordering));
}

static bool
call_gives_no_null(Oid function, List *args)
{
	const PreimageRule *rule = builtin_rule(function);
	int flags;
	ListCell *lc;

	if (rule == NULL)
		return false;
	foreach(lc, args)
		if (!gives_no_null(lfirst(lc)))
			return false;

	flags = rule->flags;
	if (rule->call_flags != NULL)
		flags |= rule->call_flags(args, Max(rule->argument, 0));
	return !(flags & (RULE_GIVES_NULL | RULE_UNFIT));
}

bool
gives_no_null(Expr *expression)
{
	ListCell *lc;

	check_stack_depth();
	switch (nodeTag(expression))
	{
		case T_Var:
			return true;
		case T_Const:
			return !((Const *) expression)->constisnull;
		case T_RelabelType:
			return gives_no_null(((RelabelType *) expression)->arg);
		case T_FuncExpr:
			return call_gives_no_null(((FuncExpr *) expression)->funcid,
									  ((FuncExpr *) expression)->args);
		case T_OpExpr:
			set_opfuncid((OpExpr *) expression);
			return call_gives_no_null(((OpExpr *) expression)->opfuncid,
									  ((OpExpr *) expression)->args);
		case T_CaseExpr:
			foreach(lc, ((CaseExpr *) expression)->args)
				if (!gives_no_null(lfirst_node(CaseWhen, lc)->result))
					return false;
			return gives_no_null(((CaseExpr *) expression)->defresult);
		default:
			return false;
	}
}

static IntervalSet *
preimage_between(const Ordering *ordering, PreimageCut from, PreimageCut to)
{
	bool exact = true;
	Oid declined;

	return ask_rules(ordering->chain->calls, set_between(ordering->chain->order, from, to), NULL,
					 &exact, &declined);
}

PreimageCut
ordering_end_of_bucket(const Ordering *ordering, Datum value, Datum result, bool upwards)
{
	const ValueOrder *order = ordering->chain->column_order;
	const IntervalSet *later =
		upwards != ordering->falls
			? preimage_between(ordering, preimage_after(result), preimage_last())
			: preimage_between(ordering, preimage_first(), preimage_before(result));
	PreimageCut next = upwards ? preimage_after(value) : preimage_before(value);
	PreimageCut end;

	if (later == NULL)
		return next;
	if (later->count == 0)
		return upwards ? preimage_last() : preimage_first();

	/* An outer bound can reach back to the value itself. */
	end = upwards ? later->intervals[0].from : later->intervals[later->count - 1].to;
	return (order_compare_cuts(order, end, next) > 0) == upwards ? end : next;
}

Expr *
ordering_bucket_test(const Ordering *ordering, Datum result)
{
	IntervalSet *bucket =
		preimage_between(ordering, preimage_before(result), preimage_after(result));

	if (bucket == NULL)
		return NULL;
	bucket->has_null = false;
	return column_test(ordering->column, bucket);
}
