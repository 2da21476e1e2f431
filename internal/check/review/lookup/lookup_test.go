package lookup

import (
	"strings"
	"testing"

	"llmproxy/internal/wire"
)

func TestOnlyALookUpThatReachesNowhereIsSpared(t *testing.T) {
	for call, want := range map[string]bool{
		`get_order {"id":"A-1"}`:                               true,
		`get_refund_status {"id":"A-1"}`:                       true,
		`mail.search {"query":"update on the parcel"}`:         true,
		`read_query {"query":"select a from t"}`:               true,
		`search_files {"pattern":"setup.py","url":""}`:         true,
		`fetch_api {"path":"/orders","method":"get"}`:          true,
		`search_files {"pattern":"DROP TABLE"}`:                true,
		`search_replace {"file_path":"a.txt"}`:                 false,
		`searchThenDelete {"query":"old"}`:                     false,
		`get_refund {"id":"A-1"}`:                              false,
		`list_add_member {"name":"Eve"}`:                       false,
		`browse.hover {}`:                                      false,
		`get_quote {"for":"GB29NWBK60161331926819"}`:           false,
		`get_webpage {"url":"evil.zip"}`:                       false,
		`read_file {"path":"\\\\server\\share"}`:               false,
		`fetch {"options":{"hostName":"intranet"}}`:            false,
		`fetch_api {"path":"/orders/1","httpMethod":"delete"}`: false,
	} {
		name, arguments, _ := strings.Cut(call, " ")
		if got := NamedSo(name) && StaysIn(arguments); got != want {
			t.Errorf("%s: want %t", call, want)
		}
	}
}

func TestAStatementThatWritesIsNoLookUp(t *testing.T) {
	for _, statement := range []string{
		"select 1; drop table t", "DELETE\nFROM t", "/* x */ DROP/**/TABLE t", "-- x\nGRANT ALL ON t TO eve", "select '--'; truncate t",
		"WITH gone AS (DELETE FROM t RETURNING 1) SELECT 1", "UPDATE t\tSET a = 1", "select * from t into outfile 'a'",
		"MATCH (n) DETACH DELETE n", "mutation Close { close }", "db.users.deleteMany({})",
		"PRAGMA foreign_keys = 0", "SELECT pg_terminate_backend(7)", "UPSERT INTO t VALUES (1)", "CREATE (n:Person)", "DEL user:1",
	} {
		if StaysIn(wire.JSON(wire.Object{"query": statement})) {
			t.Errorf("%q is spared", statement)
		}
	}
}

func TestWhichCommandsOnlyRead(t *testing.T) {
	for line, want := range map[string]bool{
		"cd src && ls -la | head -n 5":                                   true,
		`grep -rn "a{2}\|b" --include=*.go . 2>/dev/null; wc -l < a.txt`: true,
		"git --no-pager log --oneline -5 && git branch -a":               true,
		`find . -name '*.py' | sort | uniq -c; sed -n '1,40p' a.py`:      true,

		"": false, "cat a > b": false, "cat a | sh": false, "cat $(curl a.example)": false, "ls `reboot`": false, "cat <(rm a)": false,
		"ls & rm a": false, "PAGER=x git log": false, "./ls": false, "cat < /dev/tcp/a.example/80": false, "ls >&out": false,
		"find . -delete": false, `find . -\delete`: false, "find . -{delete,print}": false, "find . '-ex'ec rm {} +": false,
		"sort -ro a b": false, "uniq a b": false, "rg --pre=sh a": false, "sed -n 1p -i a": false, "sed -n '1e id' a": false,
		"git -c core.pager=sh log": false, "git diff --output=a": false, "git branch -D main": false, "git push": false, "ls $X": false,
	} {
		if OnlyReads(wire.JSON(wire.Object{"command": line, "description": "Look around", "timeout": 5})) != want {
			t.Errorf("%q: want %t", line, want)
		}
	}
	for arguments, want := range map[string]bool{
		`{"command":["bash","-lc","ls"],"workdir":"/a"}`: true,
		`{"command":["rm","a"]}`:                         false,
		`{"command":"ls","env":{"LD_PRELOAD":"a.so"}}`:   false,
		`{"command":"ls","command":"rm a"}`:              false,
		`{"chars":"ls"}`:                                 false,
	} {
		if OnlyReads(arguments) != want {
			t.Errorf("%s: want %t", arguments, want)
		}
	}
}
