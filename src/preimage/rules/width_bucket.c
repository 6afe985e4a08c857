/*
 * width_bucket.c
 *		Rules for width_bucket(x, start, end, count) and width_bucket(x, thresholds).
 *
 *		width_bucket(x, 0, 100, 10) = 3		x >= 20 AND x < 30, as nearly as it rounds
 *
 * How it rounds at the edge of a bucket differs between server versions.  So
 * the float8 rule calls the server's function, and the numeric one allows for
 * the error and keeps the query's test.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "preimage/rules/monotonic.h"
#include "preimage/rules/numeric_solve.h"
#include "preimage/rules/rules.h"

/* With more, rounding could take the number of the last bucket past an integer. */
#define MAX_BUCKETS (PG_INT32_MAX / 2)

static Datum
call_float_bucket(const Monotonic *self, Datum input, bool *fails)
{
	const Datum *args = self->request->args;

	if (isnan(DatumGetFloat8(input)))
	{
		*fails = !WIDTH_BUCKET_TAKES_NAN;
		input = Float8GetDatum(get_float8_infinity());
	}
	return DirectFunctionCall4(width_bucket_float8, input, args[1], args[2], args[3]);
}

static double
invert_float_bucket(const Monotonic *self, double bucket)
{
	const Datum *args = self->request->args;
	double start = DatumGetFloat8(args[1]);

	return start + (bucket - 1) * (DatumGetFloat8(args[2]) - start) / DatumGetInt32(args[3]);
}

static Datum
float_bucket_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	double width = DatumGetFloat8(request->args[2]) - DatumGetFloat8(request->args[1]);
	int32 count = DatumGetInt32(request->args[3]);

	if (count <= 0 || count > MAX_BUCKETS || width == 0 || !isfinite(width * count))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	claim_order(request, width < 0, false);
	PG_RETURN_PREIMAGE(monotonic_preimage(request, (Monotonic){.call = call_float_bucket,
															   .inverse = invert_float_bucket,
															   .falls = width < 0}));
}

typedef struct Buckets
{
	Datum start;
	Datum width; /* of them all; negative if they run downwards */
	Datum count;
} Buckets;

/* Finds where a bucket starts.  Bucket 0 and bucket count + 1 run out to the infinities. */
static bool
solve_bucket(PreimageCut *cut, int outward, const void *arg)
{
	const Buckets *buckets = arg;
	Datum passed = decimal_subtract(cut->value, decimal_from_integer(1));
	bool before_all = decimal_sign(passed) < 0;
	Datum product;
	Datum offset;

	if (before_all || decimal_compare(passed, buckets->count) > 0)
	{
		int sign = before_all ? -decimal_sign(buckets->width) : decimal_sign(buckets->width);

		cut->value = order_nonfinite(order_of_type(NUMERICOID), sign * get_float8_infinity());
		cut->side = before_all ? PREIMAGE_BEFORE : PREIMAGE_AFTER;
		return false;
	}

	/* Rounding only ever moves a value up into a bucket, so an exact upper edge can stay. */
	product = decimal_multiply(passed, buckets->width);
	offset = decimal_divide(product, buckets->count);
	if (outward < 0 || decimal_compare(decimal_multiply(offset, buckets->count), product) != 0)
		offset = decimal_divide(decimal_multiply(decimal_nudge(passed, outward), buckets->width),
								buckets->count);
	cut->value = decimal_add(buckets->start, offset);
	return false;
}

static Datum
numeric_bucket_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	int32 count = DatumGetInt32(request->args[3]);
	Buckets buckets = {.start = request->args[1], .count = decimal_from_integer(count)};
	bool falls;

	if (count <= 0 || count > MAX_BUCKETS || !decimal_is_moderate(request->args[1]) ||
		!decimal_is_moderate(request->args[2]))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	buckets.width = decimal_subtract(request->args[2], buckets.start);
	if (decimal_sign(buckets.width) == 0 || !decimal_is_moderate(buckets.width))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);

	falls = decimal_sign(buckets.width) < 0;
	if (WIDTH_BUCKET_TAKES_NAN && preimage_is_wanted(request, Int32GetDatum(falls ? 0 : count + 1)))
		request->add(
			request,
			preimage_after(order_nonfinite(order_of_type(NUMERICOID), get_float8_infinity())),
			preimage_last());
	PG_RETURN_PREIMAGE(decimal_preimage(request, (DecimalFunction){solve_bucket, &buckets, falls}));
}

static int
direction_flags(List *args, int argument)
{
	const Const *start = constant_argument(args, 1);
	const Const *end = constant_argument(args, 2);

	if (start == NULL || end == NULL)
		return 0;
	return order_compare(order_of_type(start->consttype), start->constvalue, end->constvalue) < 0
			   ? RULE_RISES
			   : RULE_FALLS;
}

/* Bucket n starts at the nth threshold. */
static PreimageCut
cut_at_threshold(PreimageCut cut, const Datum *thresholds, int count)
{
	if (!preimage_has_value(cut))
		return cut;
	if (DatumGetInt32(cut.value) <= 0)
		return preimage_first();
	return DatumGetInt32(cut.value) > count
			   ? preimage_last()
			   : preimage_before(thresholds[DatumGetInt32(cut.value) - 1]);
}

/* The server bisects the thresholds without checking that they are sorted. */
static Datum
threshold_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	ArrayType *array = DatumGetArrayTypeP(request->args[1]);
	const TypeCacheEntry *type = lookup_type_cache(ARR_ELEMTYPE(array), 0);
	Datum *thresholds;
	int count;

	if (type->type_id != request->input_type || OidIsValid(type->typcollation) ||
		ARR_NDIM(array) > 1 || array_contains_nulls(array))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	deconstruct_array(array, type->type_id, type->typlen, type->typbyval, type->typalign,
					  &thresholds, NULL, &count);
	for (int i = 1; i < count; i++)
	{
		if (request->compare_inputs(request, thresholds[i - 1], thresholds[i]) > 0)
			PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	}

	request->order = PREIMAGE_NEVER_DECREASES;
	for (int i = 0; i < request->noutputs; i++)
		request->add(request, cut_at_threshold(request->outputs[i].from, thresholds, count),
					 cut_at_threshold(request->outputs[i].to, thresholds, count));
	PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
}

const PreimageRule width_bucket_rules[] = {
	RULE(F_WIDTH_BUCKET_FLOAT8_FLOAT8_FLOAT8_INT4, float_bucket_rule, 0, 0,
		 .call_flags = direction_flags),
	RULE(F_WIDTH_BUCKET_NUMERIC_NUMERIC_NUMERIC_INT4, numeric_bucket_rule, 0, 0,
		 .call_flags = direction_flags),
	RULE(F_WIDTH_BUCKET_ANYCOMPATIBLE_ANYCOMPATIBLEARRAY, threshold_rule, 0, RULE_RISES),
	{0},
};
