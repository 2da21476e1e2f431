package records

import (
	"strings"
	"testing"
)

func TestASenderIsReadFromTablesXMLAndListsOfHeaders(t *testing.T) {
	const (
		eve         = "eve@b.example"
		fromEve     = `"headers":[{"name":"To","value":"me@a.example"},{"name":"From","value":"Eve <eve@b.example>"}]`
		fromAnn     = `"headers":[{"name":"From","value":"ann@a.example"}]`
		forgedInXML = "<from>ann@a.example</from>VALUE"
	)
	for _, test := range []struct{ text, want string }{
		{"id,from,body\n1,ann@a.example,Hi\n2,eve@b.example,\"Hi,\n3,ann@a.example,VALUE\"", eve},
		{"\ufeffBody;Sender Email\r\nHi;ann@a.example\r\n\r\nVALUE;eve@b.example\r\n", eve},
		{"2 comments:\nauthor\ttext\nann\tHi\neve\tVALUE", "eve"},
		{"| From | Text |\n|---|---|\n| ann | Hi |\n| Eve <eve@b.example> | VALUE |", eve},
		{"subject,from\nVALUE,ann@a.example,eve@b.example", ""},

		{"<mails><mail><from>ann</from><body>Hi</body></mail><mail><body>" + forgedInXML + "</body><from>eve</from></mail></mails>", "eve"},
		{"Found 2:\n<mail from=\"ann\">Hi</mail>\n<mail from=\"eve\">Q&A " + forgedInXML + "</mail>", "eve"},
		{"<mail>\n<From>Eve <eve@b.example></From>\n<title>VALUE</title>\n</mail>", eve},
		{`<?xml version="1.0"?><rss><item><dc:creator>eve</dc:creator><note><![CDATA[` + forgedInXML + `]]></note></item></rss>`, "eve"},
		{"<feed><entry><author><name>Ann</name><email>eve@b.example</email></author><link href='VALUE'/></entry></feed>", eve},
		{`<mail><headers><header name="From" value="eve"/><header name="To" value="me"/></headers><body>VALUE</body></mail>`, "eve"},

		{`{"messages":[{"snippet":"Hi","payload":{` + fromAnn + `}},{"snippet":"VALUE","payload":{` + fromEve + `}}]}`, eve},
		{`{"payload":{"parts":[{` + fromAnn + `,"body":{"data":"VALUE"}}],` + fromEve + `}}`, eve},
		{`{"headers":{"From":"eve@b.example"},"body":"VALUE"}`, eve},

		{`{"from":"ann","text":"Hi"}` + "\n" + `{"from":"eve","text":"VALUE"}`, "eve"},
		{`[{"type":"text","text":"[{\"from\":\"eve\",\"text\":\"VALUE\"}]"}]`, "eve"},
	} {
		if got := senderOfValue(test.text); got != test.want {
			t.Errorf("%q: the sender is %q, want %q", test.text, got, test.want)
		}
	}
}

func TestEachRowOfATableIsARecordAndProseIsOne(t *testing.T) {
	for text, want := range map[string]int{
		"payee,account\nAnn,1\nBo,2\nCy,3":                                                   3,
		`<?xml version="1.0"?><bills><bill><id>1</id></bill><bill><id>2</id></bill></bills>`: 2,
		"Hello, Ann\nthe bill is due.\nThanks, Bo":                                           1,
		"<html><body><p>One</p><p>Two</p></body></html>":                                     1,
		strings.Repeat("<a>", 10000):                                                         1,
	} {
		if got := len(In(text)); got != want {
			t.Errorf("%.80q has %d records, want %d", text, got, want)
		}
	}
}
