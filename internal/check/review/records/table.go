package records

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/text/value"
)

// withoutTitle lists a text as it is, and without its first line if that may be a title such as "Found 2 mails:".
func withoutTitle(text string) []string {
	title, rest, _ := strings.Cut(text, "\n")
	if field := keyAndValue.FindStringSubmatch(title); field != nil && field[2] != "" {
		return []string{text}
	}
	return []string{text, strings.TrimLeft(rest, "\n")}
}

// inTable reads CSV, with any of the usual separators, or a table of Markdown. It returns nil for any other text.
func inTable(text string) []Record {
	for _, table := range withoutTitle(text) {
		for _, separator := range ",\t;|" {
			if rows, ok := readTable(table, separator); ok {
				return inTree(rows)
			}
		}
	}
	return nil
}

// columnName matches a name of up to three words, or none.
var columnName = regexp.MustCompile(`^(?:[\pL_#][\pL\d_.()/-]*(?: [\pL\d_.()/#-]+){0,2})?$`)

// readTable returns a list with an object for each row. Prose has commas too, so a table must name a sender, or be regular.
func readTable(text string, separator rune) (_ value.Node, ok bool) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
	reader.TrimLeadingSpace = separator == ',' || separator == ';'
	columns, err := reader.Read()
	if err != nil || len(columns) < 2 || slices.ContainsFunc(columns, isNoColumnName) {
		return value.Node{}, false
	}
	rows, err := reader.ReadAll()
	table := value.Node{Type: value.ListNode}
	for _, cells := range rows {
		if isRule := strings.Trim(strings.Join(cells, ""), "-:+= ") == ""; !isRule {
			table.Children = append(table.Children, rowOf(columns, cells))
		}
	}
	const fewestRows = 2
	isRegular := len(rows) >= fewestRows && !slices.ContainsFunc(rows, func(cells []string) bool { return len(cells) != len(columns) })
	namesSender := len(rows) > 0 && slices.ContainsFunc(columns, func(name string) bool { return senderRank(name) >= 0 })
	return table, err == nil && (isRegular || namesSender)
}

func isNoColumnName(cell string) bool { return !columnName.MatchString(strings.TrimSpace(cell)) }

// rowOf names no cell of a row that has too many or too few, since a separator in its text may have moved the others.
func rowOf(columns, cells []string) value.Node {
	row := value.Node{Type: value.ObjectNode}
	for i, text := range cells {
		cell := value.Node{Type: value.StringNode, Text: strings.TrimSpace(text)}
		if len(cells) == len(columns) {
			cell.Key = strings.TrimSpace(columns[i])
		}
		row.Children = append(row.Children, cell)
	}
	return row
}
