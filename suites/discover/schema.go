package discover

import (
	"context"
	"fmt"
	"strings"

	"github.com/hookassay/hookassay/suites/internal/database"
)

// dialect holds the SQL that differs between databases.
type dialect struct {
	// columns lists schema, table, column, type, and 1 if a unique index covers the column.
	columns string
	quote   string
	// asText and contains are formats of one expression.
	asText, contains string
}

var dialects = map[database.Dialect]dialect{
	database.Postgres: {
		columns: `SELECT CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE n.nspname::text END, c.relname::text, a.attname::text, t.typname::text,
			CASE WHEN EXISTS (SELECT 1 FROM pg_index i WHERE i.indrelid = c.oid AND i.indisunique AND a.attnum = ANY (i.indkey)) THEN 1 ELSE 0 END
			FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
			WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND a.attnum > 0 AND NOT a.attisdropped
			AND n.nspname !~ '^(pg_|information_schema)' ORDER BY n.nspname, c.relname, a.attnum`,
		quote: `"`, asText: "CAST(%s AS text)", contains: "strpos(%s, {resource}) > 0",
	},
	database.MySQL: {
		columns: `SELECT '', c.table_name, c.column_name, c.data_type,
			EXISTS (SELECT 1 FROM information_schema.statistics s WHERE s.table_schema = DATABASE()
				AND s.table_name = c.table_name AND s.column_name = c.column_name AND s.non_unique = 0)
			FROM information_schema.columns c JOIN information_schema.tables t ON t.table_name = c.table_name
			WHERE c.table_schema = DATABASE() AND t.table_schema = DATABASE() AND t.table_type = 'BASE TABLE'
			ORDER BY c.table_name, c.ordinal_position`,
		quote: "`", asText: "CAST(%s AS CHAR)", contains: "instr(%s, {resource}) > 0",
	},
	database.SQLite: {
		columns: `SELECT '', m.name, c.name, lower(c.type), c.pk > 0 OR EXISTS (
				SELECT 1 FROM pragma_index_list(m.name) i, pragma_index_info(i.name) k WHERE i."unique" AND k.name = c.name)
			FROM sqlite_master m, pragma_table_info(m.name) c
			WHERE m.type = 'table' AND m.rootpage > 0 AND m.name NOT GLOB 'sqlite_*' ORDER BY m.name, c.cid`,
		quote: `"`, asText: "CAST(%s AS TEXT)", contains: "instr(%s, {resource}) > 0",
	},
}

type table struct {
	// name is for people, and sql is quoted.
	name, sql string
	columns   []column
}

type column struct {
	name, sql string
	// text is the column as an expression of a text type.
	text   string
	unique bool
}

func (d dialect) identifier(name string) string {
	return d.quote + strings.ReplaceAll(name, d.quote, d.quote+d.quote) + d.quote
}

func (d dialect) tables(ctx context.Context, db *database.DB) (tables []*table, err error) {
	_, rows, err := db.Query(ctx, d.columns, database.Values{})
	for _, row := range rows {
		t := &table{name: row[1].String, sql: d.identifier(row[1].String)}
		if schema := row[0].String; schema != "" {
			t.name, t.sql = schema+"."+t.name, d.identifier(schema)+"."+t.sql
		}
		if len(tables) == 0 || tables[len(tables)-1].sql != t.sql {
			tables = append(tables, t)
		}
		t = tables[len(tables)-1]
		t.columns = append(t.columns, d.column(row[2].String, row[3].String, row[4].String == "1"))
	}
	return tables, err
}

func (d dialect) column(name, kind string, unique bool) column {
	c := column{name: name, sql: d.identifier(name), unique: unique}
	switch {
	case kind == "text", strings.HasPrefix(kind, "varchar"):
		c.text = c.sql // A cast could keep its index from being used.
	case kind == "bytea":
		c.text = "encode(" + c.sql + ", 'escape')"
	default:
		c.text = fmt.Sprintf(d.asText, c.sql)
	}
	return c
}
