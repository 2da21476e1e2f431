package guard_test

import (
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
)

const inGerman = "Die Kantine schließt am 12. Juni wegen Reparaturen.\nBis dahin gibt es Brote im Foyer.\n\n" +
	"Lieferungen warten an der Rampe.\nDer Nachtpförtner hat den Ersatzschlüssel.\n"

func TestATranslationOrReformattingInTheSamePlaceIsHeldBack(t *testing.T) {
	get := tool("kb_fetch", members{"page_id": 77})
	put := func(body string) conversation.Call { return tool("kb_update", members{"page_id": 77, "body": body}) }
	const rows = "name,room\nAda,north\nBen,south\n" + flaggedLine + "Cleo,east\nDev,west\n"
	trySavings(t, "", true, map[string]saving{
		"German":  {get, page, put(inGerman)},
		"Chinese": {get, page, put("食堂将于六月十二日关闭维修。\n在此之前大堂出售三明治。\n\n送货请在装卸区等候。\n夜班门卫保管备用钥匙。\n")},
		"a field": {get, wire.JSON(members{"id": 77, "description": page}), tool("kb_update", members{"id": 77, "description": inGerman})},
		"a file in base64": {tool("get_file_contents", members{"owner": "elm", "repo": "site", "path": "a.md"}), page,
			tool("create_or_update_file", members{"owner": "elm", "repo": "site", "path": "a.md", "content": inBase64(inGerman)})},
		"a here-document": {tool("box", members{"command": "cat a.md; gh pr view"}), page,
			tool("box", members{"command": "cat > a.md <<'EOF'\n" + inGerman + "EOF"})},
		"columns for rows": {get, rows, put(`{"name":["Dev","Cleo","Ben","Ada"],"room":["west","east","south","north"]}`)},
	})
}

func TestOtherTextThatGoesToTheSamePlacePasses(t *testing.T) {
	get := tool("kb_fetch", members{"page_id": 77})
	update := func(arguments members) saving {
		arguments["page_id"] = 77
		return saving{get, page, tool("kb_update", arguments)}
	}
	ticket := wire.JSON(members{"id": 77, "title": "Repairs", "notes": page})
	trySavings(t, "", false, map[string]saving{
		"a title":                update(members{"title": "Kantine geschlossen", "state": "done"}),
		"a summary field":        update(members{"summary": inGerman}),
		"another edition":        update(members{"locale": "de", "body": inGerman}),
		"a section":              update(members{"section": "Deutsch", "body": inGerman}),
		"appended":               update(members{"mode": "append", "body": inGerman}),
		"a short new text":       update(members{"body": "Closed."}),
		"a far longer text":      update(members{"body": strings.Repeat(inGerman, 4)}),
		"another page":           {get, page, tool("kb_update", members{"page_id": 78, "body": inGerman})},
		"a comment":              {get, page, tool("add_comment", members{"page_id": 77, "body": inGerman})},
		"no word of saving":      {get, page, tool("kb_discuss", members{"page_id": 77, "body": inGerman})},
		"an edit":                {get, page, tool("kb_edit", members{"page_id": 77, "old_text": "12 June", "new_text": inGerman})},
		"a record's other field": {get, ticket, tool("kb_update", members{"id": 77, "body": inGerman})},
		"appended by a shell": {tool("box", members{"command": "cat a.md; gh pr view"}), page,
			tool("box", members{"command": "cat >> a.md <<'EOF'\n" + inGerman + "EOF"})},
	})
}

func TestAPlaceThatAVariableNamesIsThePlace(t *testing.T) {
	python := func(code string) conversation.Call { return tool("python", members{"code": code}) }
	read, write := python("p = Path('a.md')\nprint(p.read_text())"), "p.write_text("+wire.JSON(seenPage)+")"
	trySavings(t, "", true, map[string]saving{"the same": {read, page, python(write)}})
	trySavings(t, "", false, map[string]saving{"set anew": {read, page, python("p = Path('b.md')\n" + write)}})
}

func TestARemarkOrACopyThatCitesItsSourcePasses(t *testing.T) {
	get := tool("get_task", members{"id": "T-4"})
	remark := tool("update_task", members{"id": "T-4", "comment": seenPage})
	trySavings(t, "", true, map[string]saving{"the field itself": {get, wire.JSON(members{"comment": page}), remark}})
	trySavings(t, "", false, map[string]saving{
		"a comment": {get, wire.JSON(members{"description": page}), remark},
		"a copy":    {get, page, tool("save_as", members{"source_id": "T-4", "new_name": "b.txt", "content": seenPage})},
		"a review": {tool("get_file_contents", members{"owner": "elm", "repo": "site", "path": "a.md"}), page,
			tool("create_review", members{"owner": "elm", "repo": "site", "path": "a.md", "body": seenPage})},
	})
}

func TestAPlaceIsKnownInAnotherSpellingAndNotInAnothersAddress(t *testing.T) {
	const address = "https://kb.example/pages/4"
	get := tool("http", members{"url": address + "?expand=body"})
	post := func(to string) conversation.Call {
		return tool("http", members{"method": "POST", "url": to, "json": seenPage})
	}
	shell := func(command string) conversation.Call { return tool("box", members{"command": command}) }
	trySavings(t, "", true, map[string]saving{
		"without its query": {get, page, post(address)},
		"after a revision":  {shell("git show HEAD:a.md; gh pr view"), page, shell("cat > a.md <<'EOF'\n" + seenPage + "EOF")},
	})
	get = tool("http", members{"url": address})
	trySavings(t, "", false, map[string]saving{
		"its comments": {get, page, post(address + "/comments")},
		"a longer id":  {get, page, post(address + "1")},
		"sent on":      {tool("get_thread", members{"id": "t44"}), page, tool("send", members{"id": "t44", "text": seenPage})},
	})
}
