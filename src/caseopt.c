/*
 * caseopt.c
 *		The entry point: installs each hook once, and calls the parts in order.
 */
#include "postgres.h"

#include "fmgr.h"
#include "optimizer/planner.h"

#include "case/lookup/rewrite.h"
#include "case/nodes.h"
#include "compat.h"
#include "extension.h"
#include "settings.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

static planner_hook_type prev_planner = NULL;

static PlannedStmt *
caseopt_planner(Query *parse, const char *query_string, int cursor_options, ParamListInfo params)
{
	bool active = extension_exists() && caseopt_enabled;
	PlannedStmt *stmt;

	stmt = (prev_planner ? prev_planner : standard_planner)(parse, query_string, cursor_options,
															params);

	if (active && caseopt_enable_case_node)
		case_nodes_insert(stmt, cursor_options);
	if (active && caseopt_enable_case_lookup)
		lookup_rewrite_plan(stmt);
	extension_track_plan(stmt);
	return stmt;
}

void
_PG_init(void)
{
	settings_define();
	extension_init();
	case_nodes_init();

	prev_planner = planner_hook;
	planner_hook = caseopt_planner;
}
