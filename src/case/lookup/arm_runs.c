/*
 * arm_runs.c
 *		Finding the runs of arms in a CASE that one lookup can decide.
 *
 * All of these compare k with constants, and can share a run:
 *
 *		WHEN k = 1   WHEN 2 = k   WHEN k IN (3, 4)   WHEN k = 5 OR k = 6
 *
 * A WHEN treats NULL as false, so a NULL in an IN list is no key at all, and
 * IS NOT DISTINCT FROM a value is the same as equality with it.  The catalogs
 * are read once for each operator of a run, not for each arm.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "case/lookup/arm_runs.h"
#include "case/lookup/composite_run.h"
#include "common/hashing.h"

/* The cost of an IN list that the server hashes by itself, in comparisons. */
#define HASHED_LIST_COMPARISONS 3

/* operand = constant, or operand = ANY (constant) */
typedef struct KeyTest
{
	Expr *operand;
	const Const *constant;
	Oid opno;
	Oid collation;
	bool key_first;
	const ScalarArrayOpExpr *list; /* NULL for a single key */
} KeyTest;

typedef struct RunBuilder
{
	LookupRun run;
	int key_capacity;
	Reason why_not;
} RunBuilder;

static bool
is_key(const Node *node)
{
	return IsA(node, Const) && !((const Const *) node)->constisnull;
}

static bool
parse_operator(const OpExpr *op, KeyTest *test)
{
	if (list_length(op->args) != 2)
		return false;

	*test = (KeyTest){.opno = op->opno, .collation = op->inputcollid};
	test->key_first = !is_key(lsecond(op->args));
	test->operand = list_nth(op->args, test->key_first ? 1 : 0);
	test->constant = list_nth(op->args, test->key_first ? 0 : 1);
	return is_key((const Node *) test->constant);
}

static bool
parse_test(const Node *node, KeyTest *test)
{
	if (IsA(node, OpExpr))
		return parse_operator((const OpExpr *) node, test);
	if (is_notclause(node) && IsA(get_notclausearg(node), DistinctExpr))
		return parse_operator((const OpExpr *) get_notclausearg(node), test);
	if (IsA(node, ScalarArrayOpExpr))
	{
		const ScalarArrayOpExpr *list = (const ScalarArrayOpExpr *) node;

		*test = (KeyTest){.operand = linitial(list->args),
						  .constant = lsecond(list->args),
						  .opno = list->opno,
						  .collation = list->inputcollid,
						  .list = list};
		return list->useOr && is_key(lsecond(list->args));
	}
	return false;
}

Expr *
lookup_tested_operand(const Node *condition)
{
	KeyTest test;

	return parse_test(condition, &test) && test.list == NULL ? test.operand : NULL;
}

/* Equality of arrays, ranges and rows is marked hashable even where their elements are not. */
static bool
containers_hash(Oid operand_type, Oid key_type, Oid hash_function)
{
	return getBaseType(operand_type) == getBaseType(key_type) &&
		   lookup_type_cache(getBaseType(key_type), TYPECACHE_HASH_PROC)->hash_proc ==
			   hash_function;
}

/*
 * Fills in the rest of *equality, and *operand.  Returns REASON_NONE, or why
 * there can be no lookup.
 */
static Reason
describe_equality(const KeyTest *test, LookupEquality *equality, LookupOperand *operand)
{
	Oid operand_type = exprType((Node *) test->operand);
	KeyClass key_class;
	Oid left_hash;
	Oid right_hash;
	Oid left_type;
	Oid right_type;

	if (!get_op_hash_functions(test->opno, &left_hash, &right_hash))
		return REASON_NOT_HASHABLE_EQUALITY;

	equality->function = get_opcode(test->opno);
	if (!func_strict(equality->function) ||
		func_volatile(equality->function) == PROVOLATILE_VOLATILE)
		return REASON_UNFIT_EQUALITY;

	op_input_types(test->opno, &left_type, &right_type);
	if (get_typtype(left_type) == TYPTYPE_PSEUDO &&
		!containers_hash(operand_type, equality->key_type, left_hash))
		return REASON_UNHASHABLE_KEYS;

	if (!OidIsValid(test->collation) && type_is_collatable(operand_type))
		return REASON_NO_COLLATION;

	if (!hash_follows_equality(operand_type, test->collation) ||
		!hash_follows_equality(equality->key_type, test->collation))
		return REASON_NONDETERMINISTIC_KEYS;

	get_typlenbyval(equality->key_type, &equality->key_typlen, &equality->key_typbyval);
	equality->key_hash_function = test->key_first ? left_hash : right_hash;
	key_class = key_class_of(equality->function, test->collation);
	*operand = (LookupOperand){.key_class = key_class == KEY_NUMERIC ? KEY_OTHER : key_class,
							   .typlen = get_typlen(operand_type),
							   .hash_function = test->key_first ? right_hash : left_hash,
							   .collation = test->collation};
	return REASON_NONE;
}

/* The index of the test's equality in the run, which gains it if need be; or -1. */
static int
find_equality(RunBuilder *builder, const KeyTest *test, Oid key_type)
{
	LookupKeys *keys = &builder->run.keys;
	LookupEquality equality = {
		.opno = test->opno, .key_first = test->key_first, .key_type = key_type};
	LookupOperand operand;
	Reason why_not;

	for (int i = 0; i < keys->nequalities; i++)
		if (keys->equalities[i].opno == test->opno &&
			keys->equalities[i].key_first == test->key_first &&
			keys->equalities[i].key_type == key_type)
			return i;

	why_not = describe_equality(test, &equality, &operand);
	if (why_not != REASON_NONE)
	{
		builder->why_not = why_not;
		return -1;
	}

	if (keys->nequalities == 0)
	{
		keys->operand = operand;
		keys->equalities = palloc(sizeof(LookupEquality));
	}
	else if (operand.key_class == keys->operand.key_class &&
			 operand.hash_function == keys->operand.hash_function)
		keys->equalities =
			repalloc(keys->equalities, (keys->nequalities + 1) * sizeof(LookupEquality));
	else
		return -1;

	keys->equalities[keys->nequalities] = equality;
	return keys->nequalities++;
}

static bool
accept_operand(RunBuilder *builder, const KeyTest *test)
{
	LookupRun *run = &builder->run;

	if (run->operand != NULL)
		return test->collation == run->keys.operand.collation && equal(test->operand, run->operand);

	/* Whether a subquery is volatile can no longer be seen in a finished plan. */
	if (contain_subplans((Node *) test->operand))
		builder->why_not = REASON_OPERAND_HAS_SUBQUERY;
	else if (contain_volatile_functions((Node *) test->operand))
		builder->why_not = REASON_VOLATILE_OPERAND;
	else
		run->operand = test->operand;
	return run->operand != NULL;
}

static void
add_key(RunBuilder *builder, Datum value, int equality)
{
	LookupKeys *keys = &builder->run.keys;

	if (keys->items == NULL)
	{
		builder->key_capacity = 8;
		keys->items = palloc(builder->key_capacity * sizeof(LookupKey));
	}
	else if (keys->count == builder->key_capacity)
	{
		builder->key_capacity *= 2;
		keys->items = repalloc_huge(keys->items, builder->key_capacity * sizeof(LookupKey));
	}
	keys->items[keys->count++] = (LookupKey){value, equality, builder->run.narms};
}

static bool
add_list(RunBuilder *builder, const KeyTest *test)
{
	ArrayType *array = DatumGetArrayTypeP(test->constant->constvalue);
	int equality = find_equality(builder, test, ARR_ELEMTYPE(array));
	ArrayIterator iterator;
	Datum value;
	bool isnull;

	if (equality < 0)
		return false;

	iterator = array_create_iterator(array, 0, NULL);
	while (array_iterate(iterator, &value, &isnull))
		if (!isnull)
			add_key(builder, value, equality);
	array_free_iterator(iterator);

	builder->run.comparisons += OidIsValid(test->list->hashfuncid)
									? HASHED_LIST_COMPARISONS
									: ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	return true;
}

static bool
add_condition(RunBuilder *builder, const Node *condition)
{
	KeyTest test;
	int equality;

	if (is_orclause(condition))
	{
		ListCell *lc;

		check_stack_depth();
		foreach(lc, ((const BoolExpr *) condition)->args)
			if (!add_condition(builder, lfirst(lc)))
				return false;
		return true;
	}

	if (!parse_test(condition, &test) || !accept_operand(builder, &test))
		return false;
	if (test.list != NULL)
		return add_list(builder, &test);

	equality = find_equality(builder, &test, test.constant->consttype);
	if (equality < 0)
		return false;
	add_key(builder, test.constant->constvalue, equality);
	builder->run.comparisons++;
	return true;
}

/* Extends the run by an arm, or leaves it as it was. */
static bool
add_arm(RunBuilder *builder, const CaseWhen *arm)
{
	LookupRun *run = &builder->run;
	LookupRun before = *run;

	if (add_condition(builder, (const Node *) arm->expr))
	{
		run->narms++;
		return true;
	}
	run->keys.count = before.keys.count;
	run->keys.nequalities = before.keys.nequalities;
	run->comparisons = before.comparisons;
	return false;
}

List *
lookup_find_runs(const CaseExpr *expr, Reason *why_not)
{
	int narms = list_length(expr->args);
	List *runs = NIL;

	for (int next = 0; next < narms;)
	{
		RunBuilder builder = {.run.first_arm = next};
		LookupRun *run;

		while (next < narms && add_arm(&builder, list_nth(expr->args, next)))
		{
			CHECK_FOR_INTERRUPTS();
			next++;
		}

		if (builder.run.narms > 0)
		{
			run = palloc(sizeof(LookupRun));
			*run = builder.run;
			runs = lappend(runs, run);
			continue;
		}
		if (why_not != NULL && builder.why_not != REASON_NONE)
			*why_not = builder.why_not;

		if ((run = composite_run(expr, &next)) != NULL)
			runs = lappend(runs, run);
		next = Max(next, builder.run.first_arm + 1);
	}
	return runs;
}
