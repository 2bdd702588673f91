package crdgen

import (
	"strings"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// column is a column of `kubectl get`.
type column struct {
	Name        openapi.Prose `json:"name" yaml:"name"`
	Type        string        `json:"type" yaml:"type"`
	Format      string        `json:"format,omitempty" yaml:"format,omitempty"`
	Description openapi.Prose `json:"description,omitempty" yaml:"description,omitempty"`
	JSONPath    string        `json:"jsonPath" yaml:"jsonPath"`
	Priority    int32         `json:"priority,omitempty" yaml:"priority,omitempty"`
}

var columnTypes = map[crdpb.ColumnType]string{
	crdpb.ColumnType_CT_INTEGER: "integer",
	crdpb.ColumnType_CT_NUMBER:  "number",
	crdpb.ColumnType_CT_STRING:  "string",
	crdpb.ColumnType_CT_BOOLEAN: "boolean",
	crdpb.ColumnType_CT_DATE:    "date",
}

var columnFormats = map[crdpb.ColumnFormat]string{
	crdpb.ColumnFormat_CF_INT32:    "int32",
	crdpb.ColumnFormat_CF_INT64:    "int64",
	crdpb.ColumnFormat_CF_FLOAT:    "float",
	crdpb.ColumnFormat_CF_DOUBLE:   "double",
	crdpb.ColumnFormat_CF_BYTE:     "byte",
	crdpb.ColumnFormat_CF_DATE:     "date",
	crdpb.ColumnFormat_CF_DATETIME: "date-time",
	crdpb.ColumnFormat_CF_PASSWORD: "password",
}

func (b *builder) columns(root annotation.Root) []column {
	var columns []column
	for i, option := range root.CRD.GetAdditionalColumns() {
		c := column{
			Name:        openapi.Prose(option.GetName()),
			Type:        columnTypes[option.GetType()],
			Format:      columnFormats[option.GetFormat()],
			Description: openapi.Prose(option.GetDescription()),
			JSONPath:    option.GetJsonPath(),
			Priority:    option.GetPriority(),
		}
		b.checkColumn(&c, root, root.At("additional_columns", i))
		columns = append(columns, c)
	}
	return columns
}

// checkColumn reports a column's faults, and spells its path as the schema does.
func (b *builder) checkColumn(c *column, root annotation.Root, at diag.Position) {
	if c.Name == "" {
		b.report.Errorf(at, "the column for %q has no name; give it a heading", c.JSONPath)
	}
	if c.Type == "" {
		b.report.Errorf(at, "the column %q has no type; set type to CT_STRING, CT_INTEGER, CT_NUMBER, CT_BOOLEAN or CT_DATE", c.Name)
	}
	if !strings.HasPrefix(c.JSONPath, ".") {
		b.report.Errorf(at, `the column %q has the json_path %q; it must start with a dot, as in ".status.phase"`, c.Name, c.JSONPath)
		return
	}
	cursor := &jsonPathCursor{builder: b, message: root.Message}
	spelt, err := cursor.follow(c.JSONPath)
	c.JSONPath = spelt
	if err != nil {
		b.report.Warnf(at, "the json_path %q of column %q matches nothing: %v", c.JSONPath, c.Name, err)
	}
}
