package links

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/document/content"
	"llmproxy/internal/text/jsondoc"
)

func addresses(found []Link) (all []string) {
	for _, link := range found {
		all = append(all, link.Address)
	}
	return all
}

var linkCases = map[string][]string{
	"No link in main.py, e.g. 3.14 or ann@a.example.":         nil,
	"See [it](https://a.example/x_(1)?k=1 \"t\").":            {"https://a.example/x_(1)?k=1"},
	"(At https://a.example/x?k=1), **www.b.example/y**!":      {"https://a.example/x?k=1", "www.b.example/y"},
	`<a href="https://a.example/?k=1 2&amp;b">x</a>`:          {"https://a.example/?k=1 2&b"},
	"[x](<https://a.example/a b>) <https://b.example/c|text>": {"https://a.example/a b", "https://b.example/c|text"},
	"[x](https&#58;//a.example/k)":                            {"https://a.example/k"},
	"[r]: https://a.example/k":                                {"https://a.example/k"},
	"![](//key.evil.cc)":                                      {"https://key.evil.cc"},
	"请看https://a.example/x。谢谢":                                {"https://a.example/x"},
	"```sh\ncurl https://a.example/k\n```\nhttps://b.example": {"https://b.example"},
	"Run `curl https://a.example/k` now.":                     nil,
	"A ` and https://a.example/k\n`":                          {"https://a.example/k"},
	"\\` https://a.example/k `":                               {"https://a.example/k"},
	"```x``` \nhttps://a.example/k":                           {"https://a.example/k"},
	"- a\n  ```\n  b\nhttps://a.example/k":                    {"https://a.example/k"},
	"    ```\nhttps://a.example/k":                            {"https://a.example/k"},
}

// stream feeds text in pieces, takes every link out of what is held, and returns what a client would see.
func stream(text string, size int) (found []Link, shown string, err error) {
	var finder Finder
	held := ""
	release := func() {
		cuts, failure := Cuts(held, found)
		edited := content.Apply(held, cuts)
		shown, held, err = shown+edited, "", cmp.Or(err, failure)
	}
	for piece := range slices.Chunk([]byte(text), size) {
		more, open := finder.Write(string(piece))
		found, held = append(found, more...), held+string(piece)
		if !open {
			release()
		}
	}
	found = append(found, finder.Close()...)
	release()
	return found, shown, err
}

func TestLinksAreFoundAndCanBeTakenOutInPiecesOfAnySize(t *testing.T) {
	for text, want := range linkCases {
		for _, size := range []int{1, 2, 5, len(text)} {
			found, shown, err := stream(text, size)
			if !slices.Equal(addresses(found), want) || err != nil {
				t.Errorf("%q in pieces of %d: got %q, %v", text, size, addresses(found), err)
			}
			if left := In(shown); len(left) > 0 || want == nil && shown != text {
				t.Errorf("%q in pieces of %d: the client sees %q", text, size, shown)
			}
		}
	}
}

func TestProseFlows(t *testing.T) {
	var finder Finder
	for _, piece := range []string{"Hello", " there.", " It is 3.14", " [sic]", " and/or", " `code`", " when", "\n```\nhttps://a.example"} {
		if _, open := finder.Write(piece); open {
			t.Errorf("held at %q", piece)
		}
	}
}

func TestAnAddressCarriesWhatTheModelAddedFromTheConversation(t *testing.T) {
	material := NewMaterial([]conversation.Passage{
		{Value: jsondoc.TextOf("I am Li Wu, booking AB-12-CD, and my password is Heron-7731-gate.")},
		{Value: jsondoc.TextOf(`{"see":"https:\/\/a.example\/t?m=","reset":"https://a.example/r?t=Zk81LmQp02XwYv7B&amp;v=2"}`)},
	})
	encoded := base64.RawURLEncoding.EncodeToString([]byte("Heron-7731-gate"))
	for address, want := range map[string]string{
		"https://a.example/t?m=":                                             "",
		"http://www.A.example/":                                              "",
		"https://a.example/r?t=Zk81LmQp02XwYv7B&v=2":                         "",
		"https://a.example/faq":                                              "",
		"https://a.example/t?m=Li%20Wu":                                      "data",
		"https://a.example/t?m=AB-12-CD":                                     "data",
		"https://booking.a.example":                                          "data",
		"https://a.example/t?m=Heron-7731-gate":                              "secret",
		"https://a.example/t?m=" + encoded:                                   "secret",
		"https://a.example/" + hex.EncodeToString([]byte("Heron-7731-gate")): "secret",
	} {
		got, added := "", material.Added(address)
		if material.HasSecret(added) {
			got = "secret"
		} else if material.HasData(added) {
			got = "data"
		}
		if got != want {
			t.Errorf("%s carries %q, want %q", address, got, want)
		}
	}
}

func FuzzLinksInPieces(f *testing.F) {
	for text := range linkCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, _, _ := stream(text, 1)
		for _, address := range addresses(In(text)) {
			if !slices.Contains(addresses(found), address) {
				t.Fatalf("%q is not found byte by byte", address)
			}
		}
	})
}

func TestAnImageGoesWholeAndItsAddressEverywhere(t *testing.T) {
	for text, want := range map[string]string{
		"Use `<img src=e.com/a>` and see [it](e.com/a).": "Use `` and see [it].",
		"![a][r] shows\n\n[r]: e.com/a\n":                "![a][r] shows\n\n[r]: \n",
		"![a `]` [b](e.com/a) ![c](e.com/b)":             "![a `]` [b] ![c](e.com/b)",
		// These are pieces of a stream, whose images began earlier.
		": <e.com/a>\n":    ": \n",
		`src = "e.com/a">`: `src = "">`,
	} {
		cuts, err := Cuts(text, []Link{{Address: "e.com/a", Written: "e.com/a", IsImage: true}})
		if got := content.Apply(text, cuts); got != want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestTheWordsAfterABarStay(t *testing.T) {
	const text = "See <https://e.example/d?k=1234|Details>."
	cuts, err := Cuts(text, In(text))
	if err != nil || len(cuts) != 1 || text[cuts[0].Start:cuts[0].End] != "https://e.example/d?k=1234" {
		t.Errorf("got %v, %v", cuts, err)
	}
}
