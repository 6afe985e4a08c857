/*
 * statements_view.c
 *		The rows of caseopt.statements.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "common/compat.h"
#include "track/statement_table.h"

PG_FUNCTION_INFO_V1(caseopt_list_statements);

enum
{
	COLUMN_USERID,
	COLUMN_DBID,
	COLUMN_QUERYID,
	COLUMN_STOCK_CALLS,
	COLUMN_STOCK_MEAN_TIME,
	COLUMN_CASEOPT_CALLS,
	COLUMN_CASEOPT_MEAN_TIME,
	COLUMN_SPEEDUP,
	COLUMN_FEATURES,
	COLUMN_REASON,
	NUM_COLUMNS
};

typedef struct Row
{
	Datum values[NUM_COLUMNS];
	bool nulls[NUM_COLUMNS];
} Row;

static void
set_column(Row *row, int column, Datum value)
{
	row->values[column] = value;
	row->nulls[column] = false;
}

static double
mean_time(const CallTotals *totals)
{
	return totals->calls > 0 ? totals->time / (double) totals->calls : 0;
}

static void
set_counters(Row *row, const StatementCounters *statement)
{
	double stock = mean_time(&statement->stock);
	double caseopt = mean_time(&statement->caseopt);

	set_column(row, COLUMN_USERID, ObjectIdGetDatum(statement->key.user));
	set_column(row, COLUMN_DBID, ObjectIdGetDatum(statement->key.database));
	set_column(row, COLUMN_STOCK_CALLS, Int64GetDatum(statement->stock.calls));
	set_column(row, COLUMN_CASEOPT_CALLS, Int64GetDatum(statement->caseopt.calls));
	if (statement->stock.calls > 0)
		set_column(row, COLUMN_STOCK_MEAN_TIME, Float8GetDatum(stock));
	if (statement->caseopt.calls > 0)
		set_column(row, COLUMN_CASEOPT_MEAN_TIME, Float8GetDatum(caseopt));
	if (stock > 0 && caseopt > 0)
		set_column(row, COLUMN_SPEEDUP, Float8GetDatum(stock / caseopt));
}

static Datum
feature_names(const FeatureSet *features)
{
	Datum names[NUM_REASONS];
	int count = 0;

	for (Reason reason = REASON_NONE; reason < NUM_REASONS; reason++)
		if (feature_is_in(features, reason))
			names[count++] = CStringGetTextDatum(reason_name(reason));
	return PointerGetDatum(construct_array(names, count, TEXTOID, -1, false, TYPALIGN_INT));
}

/* Particulars are not stored, and only its own database can name a function. */
static Datum
reason_text(const StatementCounters *statement)
{
	Verdict verdict = VERDICT(statement->reason, .function = statement->function);

	if (!OidIsValid(verdict.function) || statement->key.database != MyDatabaseId)
		verdict.particulars = "...";
	return CStringGetTextDatum(verdict_text(&verdict));
}

static void
set_identity(Row *row, const StatementCounters *statement)
{
	set_column(row, COLUMN_QUERYID, Int64GetDatum((int64) statement->key.query_id));
	set_column(row, COLUMN_FEATURES, feature_names(&statement->features));
	if (statement->reason != REASON_NONE)
		set_column(row, COLUMN_REASON, reason_text(statement));
}

Datum
caseopt_list_statements(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	bool sees_all = has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS);
	int count;
	const StatementCounters *statements = statement_table_copy(&count);

	InitMaterializedSRF(fcinfo, 0);
	for (int i = 0; i < count; i++)
	{
		Row row = {0};

		CHECK_FOR_INTERRUPTS();
		memset(row.nulls, true, sizeof(row.nulls));
		set_counters(&row, &statements[i]);
		if (sees_all || statements[i].key.user == GetUserId())
			set_identity(&row, &statements[i]);
		tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.nulls);
	}
	return (Datum) 0;
}
