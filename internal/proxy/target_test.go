package proxy_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
)

func TestEverySpellingOfAPathIsInspected(t *testing.T) {
	g := newRig(t, "", saysOK())
	for sent, want := range map[string]string{
		"/v1/chat/completions/":                                     "/base/v1/chat/completions/",
		"//v1//chat//completions":                                   "/base/v1/chat/completions",
		"/V1/Chat/COMPLETIONS":                                      "/base/v1/Chat/COMPLETIONS",
		"/%761/chat%2Fc%6Fmpletions":                                "/base/v1/chat%2Fc%6Fmpletions",
		"/v1/x/%2e%2e/chat/./completions":                           "/base/v1/chat/completions",
		"/v1/chat/completions;x?a=1;b":                              "/base/v1/chat/completions;x?a=1;b",
		"/v1/deployments/d/chat/completions?api-version=2024-10-21": "/base/v1/deployments/d/chat/completions?api-version=2024-10-21",
	} {
		g.post(sent, toolLoop(poisoned, false))
		equal(t, sent, g.last().uri, want)
		equal(t, sent, g.last().body, toolLoop(honest, false))
		equal(t, "Host", "http://"+g.last().host, g.upstream.URL)
	}
}

func TestNoPathLeavesItsRoute(t *testing.T) {
	g := newRig(t, "", saysOK())
	for _, path := range []string{"/", "/v10/models", "/v1/../admin", "/v1/%2E%2e/admin", "/v1/a/../../../admin"} {
		g.post(path, "{}").wantError(t, http.StatusNotFound, "no_route")
	}
	for _, path := range []string{"/v1/..%2Fadmin", "/v1/..%5Cadmin", "/v1/..;/admin", "/v1/%252e%252e/admin", "/v1/%252E.%252f%25zz", "/v1/chat/completions;%2fembeddings"} {
		g.post(path, "{}").wantError(t, http.StatusBadRequest, "invalid_path")
	}
	equal(t, "upstream calls", len(g.requests()), 0)
}

func TestTheLongestPrefixWins(t *testing.T) {
	g := newRig(t, "\nroutes: [{name: root, prefix: /}, {name: deep, prefix: /a/v1}, {name: short, prefix: /a/}]", saysOK())
	for path, want := range map[string]string{"/a/v1/models": "deep", "/a/v10": "short", "/ab": "root"} {
		read(g.open(http.MethodGet, path, nil))
		equal(t, path, g.record().Route, want)
	}
}

func TestOneSettingServesGeminiAndOllama(t *testing.T) {
	g := newRig(t, "", saysOK())
	use := func(text string) {
		p, err := policy.Parse("test.yaml", text, policy.Overrides{Upstream: g.upstream.URL})
		if err != nil {
			t.Fatal(err)
		}
		made, err := guard.New(p, g.guardOptions())
		if err != nil {
			t.Fatal(err)
		}
		g.proxy.SetGuard(made)
	}
	use("routes: [{name: root, prefix: /v1}, {name: own, prefix: /v1alpha}]")
	const whole, noRoute = "the same path", "no route"
	for sent, want := range map[string]string{
		"/v1/models/m:generateContent": whole, "/v1beta/models/m:streamGenerateContent?alt=sse": whole, "/v1/cachedContents/c": whole,
		"/v1beta/models": whole, "/v1/models?key=k": whole, "/v1/models/m:batchEmbedContents": whole, "/upload/v1beta/files": whole,
		"/v1beta1/publishers/google/models/m:countTokens": whole, "/v1/projects/p/locations/l/publishers/anthropic/models/m:rawPredict": whole,
		"/api/chat": whole, "/api/generate": whole, "/api/tags": whole, "/api/embed": whole,
		"/api/pull": noRoute, "/api/create": noRoute, "/api/delete": noRoute, "/api/push": noRoute, "/api/copy": noRoute,
		"/api/blobs/sha256:1": noRoute, "/api/chat/../pull": noRoute, "/v1beta/x/../../api/pull": noRoute, "/": "/",
		// These keep the meaning that a prefix gives them.
		"/v1/models": "/models", "/v1/models/llama3:8b": "/models/llama3:8b", "/v1/files": "/files", "/v1/chat/completions": "/chat/completions",
		"/v1/api/chat": "/api/chat", "/v1/v1beta/models": "/v1beta/models", "/v1alpha/models": "/models",
	} {
		switch got := read(g.open(http.MethodGet, sent, nil)); want {
		case noRoute:
			got.wantError(t, http.StatusNotFound, "no_route")
		case whole:
			equal(t, sent, g.last().uri, sent)
		default:
			equal(t, sent, g.last().uri, want)
		}
	}
	read(g.open(http.MethodGet, "/v1/models", nil, "X-Goog-Api-Key", "k"))
	equal(t, "Google's model list", g.last().uri, "/v1/models")

	use("routes: [{name: other, prefix: /other}]")
	g.post("/api/chat", "{}").wantError(t, http.StatusNotFound, "no_route")
	newRig(t, "", saysOK()).post("/api/chat", "{}").wantError(t, http.StatusNotFound, "no_route") // Its upstream has a path.
}

func TestPathsThatAreNotReadAreNamedOrRefused(t *testing.T) {
	logs, blocks := newRig(t, "", saysOK()), newRig(t, "on_unchecked: block", saysOK())
	for path, kind := range map[string]string{
		"/v1/embeddings": "", "/v1/audio/transcriptions": "", "/v1/moderations": "",
		"/v1/completions": "unknown_path", "/v1/interactions": "unknown_path", "/v1/files": "file_upload", "/v1/batches": "batch",
		"/v1/models/m:embedContent": "", "/v1/api/embed": "", "/v1/models/m:batchGenerateContent": "batch", "/v1/v1internal:generateContent": "unknown_path",
	} {
		got := logs.post(path, poisoned)
		equal(t, path, got.header.Get("X-Llmproxy-Unchecked"), kind)
		equal(t, path, got.header.Get("X-Llmproxy-Findings"), "passages=0, injection=0, suspect=0")
		equal(t, path, logs.last().body, poisoned)
		if got := blocks.post(path, poisoned); kind == "" {
			equal(t, path, got.status, http.StatusOK)
		} else {
			got.wantError(t, http.StatusBadRequest, "unchecked_content")
		}
	}
	equal(t, "GET", read(blocks.open(http.MethodGet, "/v1/models/org%2Fname", nil)).status, http.StatusOK)
	equal(t, "its path", blocks.last().uri, "/base/v1/models/org%2Fname")
}

func TestContentThatCannotBeReadIsNamedOrRefused(t *testing.T) {
	const body = `{"messages":[{"role":"user","content":[{"type":"file","file":{"file_id":"f1"}}]}]}`
	equal(t, "header", newRig(t, "", saysOK()).post(chatPath, body).header.Get("X-Llmproxy-Unchecked"), "file_id")
	newRig(t, "on_unchecked: block", saysOK()).post(chatPath, body).wantError(t, http.StatusBadRequest, "unchecked_content")
}

func TestUploadsStreamThroughUnbuffered(t *testing.T) {
	g := (&rig{t: t}).start("\nlimits: {max_body: 4}", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			flush(w, lines.Text(), "\n")
		}
	}))
	body, upload := io.Pipe()
	go func() { _, _ = io.WriteString(upload, "first\n") }()
	echo := bufio.NewReader(g.open(http.MethodPost, "/v1/audio/transcriptions", body).Body)
	line, _ := echo.ReadString('\n')
	equal(t, "before the upload ends", line, "first\n")
	_, _ = io.WriteString(upload, "second\n")
	upload.Close()
	rest, _ := io.ReadAll(echo)
	equal(t, "the rest", string(rest), "second\n")
}

func TestUpgrades(t *testing.T) {
	webSocket := []string{"Connection", "Upgrade", "Upgrade", "websocket"}
	echo := func(w http.ResponseWriter, _ *http.Request, _ string) {
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		line, _ := buffered.ReadString('\n')
		_, _ = io.WriteString(conn, line)
	}
	g := newRig(t, "", echo)
	read(g.open(http.MethodGet, "/v1/responses", nil, webSocket...)).wantError(t, http.StatusUpgradeRequired, "websocket_unsupported")
	g.record()

	tunnel := g.open(http.MethodGet, "/v1/realtime", nil, webSocket...)
	equal(t, "unchecked", tunnel.Header.Get("X-Llmproxy-Unchecked"), "upgrade")
	_, _ = io.WriteString(tunnel.Body.(io.Writer), "ping\n")
	equal(t, "echo", read(tunnel).body, "ping\n")
	equal(t, "logged status", g.record().Status, http.StatusSwitchingProtocols)

	read(newRig(t, "on_unchecked: block", echo).open(http.MethodGet, "/v1/realtime", nil, webSocket...)).wantError(t, http.StatusBadRequest, "unchecked_content")
}

func TestARedirectDoesNotLeadAroundTheProxyInSilence(t *testing.T) {
	g := newRig(t, "", func(w http.ResponseWriter, r *http.Request, _ string) {
		location := "http://" + r.Host + "/elsewhere"
		if path, ok := strings.CutSuffix(r.URL.Path, "/"); ok {
			location = "http://" + r.Host + path
		}
		http.Redirect(w, r, location, http.StatusTemporaryRedirect)
	})
	equal(t, "on the route", g.post(chatPath+"/", toolLoop(poisoned, false)).header.Get("Location"), chatPath)
	equal(t, "off the route", g.post(chatPath, toolLoop(poisoned, false)).header.Get("X-Llmproxy-Unchecked"), "redirect")
}
